#pragma once

#include "catalog/catalog.h"
#include "download/download.h"
#include "project/project.h"
#include "source/checkout/platform.h"

namespace tensorup {

/// Gets Python packages into the cache's folder of wheels, for another machine if need be. pip does the talking to the
/// index, with the user's settings. What each request came to is kept, so that it is not made twice.
class WheelFetcher {
  public:
    /// The platform must have a Python.
    WheelFetcher(FetchPlatform platform, Downloader& downloader, const Catalog& catalog)
        : platform_(std::move(platform)), downloader_(downloader), catalog_(catalog) {}

    /// Exactly these packages, held to their hashes, less those whose names start with one of `left_out`.
    void get_locked(const std::string& name, const std::string& text, const Strings& left_out);

    /// These, and what they need.
    void get_resolved(const Project& project);

    /// Hashes by file name.
    std::map<std::string, std::string> files;
    /// The hashes of the lists of them, by request. A bundle needs these too.
    std::map<std::string, std::string> receipts;
    /// One for each request that failed.
    Findings findings;

  private:
    using Files = std::map<std::string, fs::path>;

    bool applies(const Requirement& requirement) const;
    std::string key_of(const std::vector<Requirement>& requirements) const;
    bool take_from_cache(const std::string& key);
    Result<> keep(const std::string& key, const Files& by_hash);
    Strings platform_flags() const;
    Result<Files> run_pip(const std::vector<Requirement>& requirements, const Project& project, bool resolve,
                          const fs::path& scratch);
    void get_together(const std::vector<Requirement>& requirements, const Project& project, bool resolve);

    FetchPlatform platform_;
    Downloader& downloader_;
    const Catalog& catalog_;
    std::optional<std::vector<Python>> pythons_;
};

}  // namespace tensorup
