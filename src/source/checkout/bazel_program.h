#pragma once

#include "catalog/catalog.h"
#include "download/cached_contents.h"
#include "download/download.h"
#include "source/checkout/platform.h"

namespace tensorup {

struct BazelProgram {
    fs::path path;
    Version version;
    /// Its embedded files; null where `path` is a script and the real program was not found.
    const TextFiles* files = nullptr;
};

/// The version that a checkout of TensorFlow gives itself; nothing for any other workspace.
std::optional<Version> tensorflow_version_of(const fs::path& checkout);

/// As Bazelisk chooses: USE_BAZEL_VERSION, .bazeliskrc, .bazelversion. A TensorFlow with none of them gets the
/// catalog's.
std::optional<Version> bazel_version_for(const fs::path& checkout, const Catalog& catalog);

/// The version is read from the file. Only where that fails, and `may_run`, is the program asked.
std::optional<BazelProgram> describe_bazel(const fs::path& program, CachedContents& contents, bool may_run);

/// The startup option that conda's Bazel needs: it comes unpacked, and its tools find their libraries only there.
Strings install_base_option(const fs::path& program);

/// Where get_bazel puts it.
fs::path kept_bazel(const DownloadCache& cache, const Version& version, const FetchPlatform& platform);

/// Bazel's own release, checked against the hash that is published beside it, and ready to run. `as_archive` gets what
/// a bundle needs of it.
Result<fs::path> get_bazel(const Version& version, const FetchPlatform& platform, Downloader& downloader,
                           const Catalog& catalog, Archive* as_archive = nullptr);

}  // namespace tensorup
