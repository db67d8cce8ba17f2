#pragma once

#include <set>

#include "download/bundle.h"
#include "source/fetch/bundle_packages.h"
#include "source/fetch/fetch.h"

namespace tensorup {

/// Each round goes one archive deeper. TensorFlow needs about five.
inline constexpr int most_fetch_rounds = 40;

/// One call of `fetch`; private to this folder.
class FetchJob {
  public:
    FetchJob(FetchOptions options, Downloader& downloader, const Catalog& catalog)
        : options_(std::move(options)),
          downloader_(downloader),
          cache_(downloader.cache()),
          catalog_(catalog),
          contents_(cache_) {}

    Result<FetchOutcome> run();

  private:
    // fetch.cpp: the order of things, and the result.
    Result<> take_bundle();
    Result<> take_source();
    Result<> make_bundle();
    void account_for_offers();
    void account_for_failures();
    void sum_up();

    // fetch_checkout.cpp: finding and downloading by turns.
    Result<> read_inputs();
    Result<> fetch_checkout();
    Result<> find_and_download();
    /// Whether any file came that was not at hand in this run before.
    Result<bool> download();
    void list_archives();

    // fetch_wheels.cpp: which Python, and its packages.
    /// A bundle is made for the Python that `build` will choose, and unpacked for the one that it was made for.
    Result<> choose_python();
    void get_wheels();

    // fetch_bazel.cpp: getting Bazel, asking it, and telling it where things are.
    Result<> choose_bazel();
    Result<> ask_bazel();
    /// Whether there is more to download.
    bool take_answer(const Declarations& wanted);
    Result<> serve();

    FetchOptions options_;
    Downloader& downloader_;
    const DownloadCache& cache_;
    const Catalog& catalog_;
    CachedContents contents_;

    std::optional<BazelProgram> bazel_;
    WorkspaceInputs inputs_;
    Declarations declared_;
    /// What Bazel asked for, and what was asked for by name.
    Declarations others_;
    /// Those of a bundle, and the source and Bazel themselves, which no checkout declares.
    Bundle carried_;
    // By hash: what Bazel set out to download, what came in this run, and why the rest did not.
    std::set<std::string> needed_;
    std::set<std::string> arrived_;
    std::map<std::string, Finding> failures_;
    /// Those that Bazel takes only from a distdir.
    std::set<std::string> named_;
    /// Why Bazel did not get through when it was last asked.
    std::optional<Finding> stopped_;
    bool has_locked_wheels_ = false;
    /// For a bundle of TensorFlow's source.
    std::optional<BundlePackages> bundle_packages_;
    /// Those that were added to FetchOptions::bazel_flags.
    Strings own_flags_;
    FetchOutcome outcome_;
};

}  // namespace tensorup
