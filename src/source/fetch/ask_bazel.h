#pragma once

#include "source/checkout/bazel_program.h"

namespace tensorup {

/// The first Bazel that can be told not to download.
inline const Version& oldest_bazel_to_ask() {
    static const Version version("4.1");
    return version;
}

/// What a build of this checkout is usually for: TensorFlow's wheel, or else everything.
Strings usual_targets(const fs::path& checkout);

struct BazelAnswer {
    /// Every download that it made from the cache or wanted to make.
    Declarations wanted;
    /// Why it did not get to the end, if it did not.
    std::optional<Finding> stopped;
    bool lacked_download = false;
};

/// Lets Bazel work out a build without running it, and with downloads off. Unlike the simulation, this runs
/// whatever programs the checkout's repository rules run. It writes only into the cache.
class BazelAsker {
  public:
    /// With `startup` options Bazel runs in the caller's output base, which is left as it is. Without, it gets one
    /// of its own, which goes when this does.
    BazelAsker(BazelProgram bazel, fs::path checkout, Strings startup, Variables variables, DownloadCache cache)
        : bazel_(std::move(bazel)),
          checkout_(std::move(checkout)),
          startup_(std::move(startup)),
          variables_(std::move(variables)),
          cache_(std::move(cache)) {}
    BazelAsker(const BazelAsker&) = delete;
    BazelAsker& operator=(const BazelAsker&) = delete;
    ~BazelAsker();

    Result<BazelAnswer> ask(const std::vector<fs::path>& rc_files, const Strings& flags, const Strings& targets,
                            Progress& progress);

  private:
    Strings own_startup(const fs::path& scratch) const;

    BazelProgram bazel_;
    fs::path checkout_;
    Strings startup_;
    Variables variables_;
    DownloadCache cache_;
    std::optional<ScratchFolder> scratch_;
};

}  // namespace tensorup
