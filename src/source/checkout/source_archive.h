#pragma once

#include "bazel/declarations.h"
#include "catalog/catalog.h"
#include "download/download.h"

namespace tensorup {

struct FetchedSource {
    /// The tag, branch or commit, as the server names it.
    std::string reference;
    Archive archive;
    /// A warning where no hash was known beforehand.
    Findings findings;
};

/// "2.14.1" is the tag v2.14.1, and "2.14" the newest release of that series. Fails with bad-input for what cannot be
/// the name of a tag, branch or commit.
Result<std::string> source_reference(const std::string& asked, const Catalog& catalog);

/// TensorFlow's source as an archive in the cache. It is held to `sha256`, or to the catalog's hash of that tag. With
/// neither, the archive must read to its end; a tag or commit is then kept, and a branch fetched anew.
Result<FetchedSource> get_source(const std::string& asked, const std::string& sha256, Downloader& downloader,
                                 const Catalog& catalog);

/// Makes a checkout of it in a folder that is new or empty. One that was made from the same archive before is left as
/// it is, with the user's changes; any other fails with bad-input.
Result<> unpack_source(const FetchedSource& source, const DownloadCache& cache, const fs::path& folder);

}  // namespace tensorup
