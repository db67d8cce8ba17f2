#pragma once

#include "bazel/declarations.h"
#include "download/cache.h"

namespace tensorup {

/// Gives each archive, which must be in the cache, the file names of its URLs in `folder`. Bazel finds a file there by
/// name alone, so where two share one the second goes into a numbered folder below. Gives all that hold
/// anything, from earlier runs too.
/// A file that is there already is never replaced.
Result<std::vector<fs::path>> fill_distdir(const DownloadCache& cache, const std::vector<Archive>& archives,
                                           const fs::path& folder);

/// The canonical ids under which some version of Bazel may look for the archive in a cache.
Strings canonical_ids(const Archive& archive);

}  // namespace tensorup
