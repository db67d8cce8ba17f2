#pragma once

#include <map>

#include "download/cache.h"

namespace tensorup {

/// The hash of each file that is not as in the commit or the archive, by its path; empty for one that is gone.
using SourceEdits = std::map<std::string, std::string>;

/// A new file counts only inside one of the source's own folders, and not in `out`. Nothing for a checkout that has
/// neither git nor a fetched archive to compare with.
std::optional<SourceEdits> source_edits(const fs::path& checkout, const fs::path& out, const DownloadCache& cache);

}  // namespace tensorup
