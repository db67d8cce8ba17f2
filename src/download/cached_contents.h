#pragma once

#include "bazel/declarations.h"
#include "download/cache.h"

namespace tensorup {

/// Lets the search for archives look into those that are in a cache. A large archive takes seconds to go through, so
/// what was taken from it is kept in the cache too, where that can be written.
class CachedContents : public Contents {
  public:
    explicit CachedContents(DownloadCache cache) : cache_(std::move(cache)) {}

    Result<const TextFiles*> members(const std::string& sha256) override;
    std::optional<std::string> text(const std::string& sha256) override;

    /// What WorkspaceInputs::bazel_files wants, and "build-label.txt" with the version, from Bazel's own program, which
    /// is a zip file. Null for a script that starts one.
    const TextFiles* bazel_files(const fs::path& program);

  private:
    Result<const TextFiles*> kept_or(const std::string& key, const std::function<Result<TextFiles>()>& make);

    DownloadCache cache_;
    std::map<std::string, Result<TextFiles>> known_;
};

}  // namespace tensorup
