#pragma once

#include "download/cache.h"

namespace tensorup {

struct CachePart {
    /// downloads, partial, bazel, indexes, tools, uv, pip or conda.
    std::string name;
    fs::path folder;
    /// Less the other names of a file that was counted already.
    uint64_t bytes = 0;
    size_t files = 0;
};

/// Those that hold anything. `with_installers` adds what `install` keeps in cache_folder().
std::vector<CachePart> survey_cache(const DownloadCache& cache, bool with_installers);

struct Pruning {
    std::vector<fs::path> paths;
    uint64_t bytes = 0;
    /// How many of them are downloads whose content does not have its hash.
    size_t corrupt = 0;
};

/// What is corrupt, or was not used by us or Bazel for `days`; with nothing for that, all there is. Never anything
/// that neither of the two put there.
Pruning choose_for_pruning(const DownloadCache& cache, bool with_installers, std::optional<int> days);

/// Goes on past what cannot be removed, and gives a finding for each.
Findings prune(const Pruning& pruning);

}  // namespace tensorup
