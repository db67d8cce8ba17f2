#pragma once

#include "commands/cache/cache_gc.h"
#include "report/json_report.h"
#include "report/text_report.h"
#include "source/fetch/fetch.h"

namespace tensorup {

/// "1.2 MB"
Text size_words(uint64_t bytes);

/// With the network down, each of a hundred files fails in the same way. Of many failures with one cause, this keeps
/// the first few whole, and gives the rest a line each, up to a screenful.
Findings fold_failed_downloads(const Findings& findings);

/// A list names every archive, and `verbose` gives their hashes and addresses too.
std::string fetch_text(const FetchOptions& options, const FetchOutcome& outcome, const DownloadCache& cache,
                       bool verbose, const TextReport& text);
std::string fetch_json(const FetchOptions& options, const FetchOutcome& outcome, const Downloader& downloader,
                       const JsonReport& json);

std::string cache_text(const std::vector<CachePart>& parts, const fs::path& root, const TextReport& text);
std::string cache_json(const std::vector<CachePart>& parts, const DownloadCache& cache,
                       const std::optional<Pruning>& pruning, bool removed, const Findings& findings,
                       const JsonReport& json);

}  // namespace tensorup
