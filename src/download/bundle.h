#pragma once

#include <map>
#include <set>

#include "bazel/declarations.h"
#include "download/cache.h"

// A bundle is a plain tar file: tensorup-bundle.json, then each file as files/SHA256. Unpacking takes no path from it.

namespace tensorup {

struct Bundle {
    /// Such as linux-x86_64.
    std::string platform;
    std::string bazel_version;
    /// All files but the next two kinds.
    std::vector<Archive> archives;
    /// What DownloadCache::remember is told: hashes by URL.
    std::map<std::string, std::string> unlisted;
    /// Hashes by file name.
    std::map<std::string, std::string> wheels;
    /// The version that it was made for; empty where none was chosen.
    std::string python;
    /// After unpacking: the hashes of the files that the cache lacked.
    std::set<std::string> added;
    /// After unpacking: for archives whose addresses had a password, the hashes of their canonical ids.
    std::map<std::string, Strings> id_hashes;
};

/// Fails with bad-input if a file is there that is not a bundle, or is one that someone has added to.
Result<> check_bundle_target(const fs::path& file);

/// From a cache that holds it all. The file appears whole or not at all.
Result<> write_bundle(const Bundle& bundle, const DownloadCache& cache, const fs::path& file);

/// Into a cache, checking every hash. Fails with bad-input or checksum-mismatch; the good files before the fault stay.
Result<Bundle> unpack_bundle(const fs::path& file, const DownloadCache& cache);

/// Fails with bad-input, naming `file`.
Result<Bundle> parse_bundle_index(std::string_view text, const std::string& file);

}  // namespace tensorup
