#include "report/fetch_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/decode.h"
#include "messages/cache.h"
#include "messages/fetched.h"

namespace tensorup {
namespace {

using ArchiveState = FetchedArchive::State;

std::string archive_lines(const FetchOutcome& outcome, bool verbose, const TextReport& text) {
    std::string lines;
    for (const auto& item : outcome.archives) {
        const auto& archive = item.archive;
        const auto state = item.is_here() ? msg::fetched::here()
                                          : (item.state == ArchiveState::missing ? msg::fetched::missing()
                                                                                 : msg::fetched::on_demand());
        lines += text.row(
            state,
            {printable_utf8(fmt::format("{:<36} {}", archive.name, verbose ? archive.sha256 : archive.urls.back()))});
        if (verbose) {
            for (const auto& detail : split(archive.place + "\n" + join(archive.urls, "\n"), "\n")) {
                lines += text.line(printable_utf8(detail), std::string(12, ' '));
            }
        }
    }
    return lines;
}

std::string unresolved_lines(const FetchOutcome& outcome, bool verbose, const TextReport& text) {
    // Once Bazel has got through, none of them is in the way.
    if (outcome.unresolved.empty() || (outcome.confirmed == true && !verbose)) {
        return "";
    }
    auto lines = text.line(msg::fetched::unresolved());
    constexpr size_t most_waiting = 3;
    size_t waiting = 0;
    for (const auto& item : outcome.unresolved) {
        if (verbose || item.kind != Unresolved::Kind::waiting || ++waiting <= most_waiting) {
            const auto name = printable_utf8(item.name);
            const bool with_place =
                !item.place.empty() && item.place != item.name && (verbose || item.kind != Unresolved::Kind::waiting);
            lines +=
                text.line(with_place ? msg::fetched::item_at({.name = name, .place = item.place, .reason = item.reason})
                                     : msg::fetched::item({.name = name, .reason = item.reason}),
                          "  ");
        }
    }
    if (waiting > most_waiting) {
        lines += text.line(msg::fetched::more_waiting({.count = waiting - most_waiting}), "  ");
    }
    return printable_utf8(lines);
}

Text archive_summary(const FetchOptions& options, const FetchOutcome& outcome) {
    std::map<ArchiveState, size_t> count;
    std::map<std::string, uint64_t> sizes;
    for (const auto& item : outcome.archives) {
        ++count[item.state];
        sizes[item.archive.sha256] = item.is_here() ? item.size : 0;
    }
    uint64_t bytes = 0;
    for (const auto& [hash, size] : sizes) {
        bytes += size;
    }
    const auto wanted = outcome.archives.size() - count[ArchiveState::on_demand];
    const auto here = wanted - count[ArchiveState::missing];
    if (options.list_only) {
        return msg::fetched::listed({.count = wanted, .here = here});
    }
    return msg::fetched::summary(
        {.count = wanted, .here = here, .new_ = here - count[ArchiveState::cached], .size = size_words(bytes)});
}

}  // namespace

Text size_words(uint64_t bytes) {
    const auto megabytes = static_cast<double>(bytes) / (1U << 20U);
    if (megabytes >= 1000) {
        return fmt::format("{:.1f} GB", megabytes / 1024);
    }
    return megabytes >= 1 ? fmt::format("{:.1f} MB", megabytes) : fmt::format("{} KB", (bytes + 1023) >> 10U);
}

Findings fold_failed_downloads(const Findings& findings) {
    constexpr ptrdiff_t most_unfolded = 6;
    constexpr ptrdiff_t kept_whole = 2;
    constexpr ptrdiff_t most_lines = 20;
    Findings folded;
    for (auto at = findings.begin(); at != findings.end(); ++at) {
        const auto is_alike = [&](const Finding& other) {
            return other.cause == at->cause && other.severity == at->severity && !other.evidence.empty();
        };
        const auto count = std::count_if(findings.begin(), findings.end(), is_alike);
        const auto place = std::count_if(findings.begin(), at, is_alike);
        const bool is_download = is_download_fault(at->cause);
        if (!is_download || !is_alike(*at) || count <= most_unfolded || place < kept_whole) {
            folded.push_back(*at);
        } else if (place == kept_whole) {
            Finding rest{at->cause, at->severity, msg::fetched::more_failed({.count = count - kept_whole})};
            for (auto other = at; other != findings.end() && std::ssize(rest.evidence) < most_lines; ++other) {
                if (is_alike(*other)) {
                    rest.evidence.push_back(other->evidence.back());
                }
            }
            folded.push_back(rest.with_fix(msg::fetched::more_failed_fix()));
        }
    }
    return folded;
}

std::string fetch_text(const FetchOptions& options, const FetchOutcome& outcome, const DownloadCache& cache,
                       bool verbose, const TextReport& text) {
    const auto counted = [&](ArchiveState state) {
        return std::count_if(outcome.archives.begin(), outcome.archives.end(),
                             [&](const FetchedArchive& item) { return item.state == state; });
    };
    auto lines = options.list_only || verbose ? archive_lines(outcome, verbose, text) : "";
    lines += unresolved_lines(outcome, verbose, text);
    lines += text.findings(verbose ? outcome.findings : fold_failed_downloads(outcome.findings));
    const auto add = [&](bool applies, const Text& line) { lines += applies ? text.line(line) : ""; };
    add(!outcome.archives.empty() || !options.checkout.empty(), archive_summary(options, outcome));
    add(counted(ArchiveState::repaired) > 0, msg::fetched::repaired({.count = counted(ArchiveState::repaired)}));
    add(counted(ArchiveState::on_demand) > 0, msg::fetched::left({.count = counted(ArchiveState::on_demand)}));
    if (options.list_only) {
        return lines;
    }
    add(!options.source.empty(), msg::fetched::source({.path = to_utf8(absolute_path(options.checkout))}));
    add(!outcome.wheels.empty(),
        msg::fetched::wheels({.count = outcome.wheels.size(), .path = to_utf8(cache.own("wheels"))}));
    add(!outcome.bazel.empty(),
        msg::fetched::bazel({.path = to_utf8(outcome.bazel), .version = outcome.bazel_version.value_or(Version())}));
    add(outcome.confirmed == true, msg::fetched::confirmed());
    add(!outcome.confirmed && !options.checkout.empty() && !has_error(outcome.findings), msg::fetched::not_asked());
    add(outcome.bundled, msg::fetched::bundled({.path = to_utf8(options.bundle)}));
    if (has_error(outcome.findings)) {
        add(counted(ArchiveState::missing) > 0, msg::fetched::go_on());
    } else if (!outcome.archives.empty() && !outcome.bundled) {
        auto flags = options.bazel_flags;
        append(flags, outcome.bazel_flags);
        for (auto& flag : flags) {
            if (contains(flag, " ")) {
                flag = fmt::format("\"{}\"", flag);
            }
        }
        lines += text.line(msg::fetched::flags()) + text.line(join(flags, " "), "  ");
    }
    return lines;
}

std::string fetch_json(const FetchOptions& options, const FetchOutcome& outcome, const Downloader& downloader,
                       const JsonReport& json) {
    const Strings states = {"missing", "on-demand", "cached", "downloaded", "repaired", "added"};
    const Strings origins = {"checkout", "nested", "bazel", "asked"};
    const Strings kinds = {"waiting", "generated", "uncached", "failed"};
    const auto path_or_null = [](const fs::path& path) {
        return path.empty() ? Json() : Json(to_utf8(absolute_path(path)));
    };
    Json body = {{"checkout", path_or_null(options.checkout)},
                 {"cache", path_or_null(downloader.cache().root())},
                 {"archives", Json::array()},
                 {"unresolved", Json::array()},
                 {"wheels", Json::array()},
                 {"bazel", outcome.bazel_version ? Json(outcome.bazel_version->text()) : Json()},
                 {"bazel_path", path_or_null(outcome.bazel)},
                 {"bazel_flags", outcome.bazel_flags},
                 {"confirmed", outcome.confirmed ? Json(*outcome.confirmed) : Json()},
                 {"bytes_received", downloader.bytes_received()},
                 {"bundle", path_or_null(outcome.bundled ? options.bundle : fs::path())}};
    for (const auto& item : outcome.archives) {
        body["archives"].push_back(
            {{"name", item.archive.name},
             {"sha256", item.archive.sha256},
             {"urls", item.archive.urls},
             {"origin", origins.at(static_cast<size_t>(item.archive.origin))},
             {"place", item.archive.place},
             {"state", states.at(static_cast<size_t>(item.state))},
             {"path", path_or_null(item.is_here() ? downloader.cache().file(item.archive.sha256) : fs::path())}});
    }
    for (const auto& item : outcome.unresolved) {
        body["unresolved"].push_back({{"name", item.name},
                                      {"kind", kinds.at(static_cast<size_t>(item.kind))},
                                      {"place", item.place},
                                      {"reason", json.words(item.reason)}});
    }
    for (const auto& [name, hash] : outcome.wheels) {
        body["wheels"].push_back({{"name", name}, {"sha256", hash}});
    }
    return json.of(body, outcome.findings);
}

std::string cache_text(const std::vector<CachePart>& parts, const fs::path& root, const TextReport& text) {
    const std::map<std::string, Text> names = {
        {"downloads", msg::cache::downloads()}, {"partial", msg::cache::partial()}, {"builds", msg::cache::builds()},
        {"bazel", msg::cache::bazel()},         {"indexes", msg::cache::indexes()}, {"tools", msg::cache::tools()}};
    std::string lines;
    uint64_t bytes = 0;
    for (const auto& part : parts) {
        const auto what = names.contains(part.name) ? names.at(part.name) : msg::cache::installer({.name = part.name});
        lines += "  " + text.row(size_words(part.bytes), {msg::cache::part({.count = part.files, .what = what})});
        bytes += part.bytes;
    }
    return text.line(parts.empty() ? msg::cache::empty({.path = to_utf8(root)})
                                   : msg::cache::total({.path = to_utf8(root), .size = size_words(bytes)})) +
           lines;
}

std::string cache_json(const std::vector<CachePart>& parts, const DownloadCache& cache,
                       const std::optional<Pruning>& pruning, bool removed, const Findings& findings,
                       const JsonReport& json) {
    Json body = {{"cache", to_utf8(cache.root())}, {"parts", Json::array()}, {"pruned", Json()}};
    for (const auto& part : parts) {
        body["parts"].push_back(
            {{"name", part.name}, {"path", to_utf8(part.folder)}, {"bytes", part.bytes}, {"files", part.files}});
    }
    if (pruning) {
        body["pruned"] = {
            {"removed", removed}, {"bytes", pruning->bytes}, {"corrupt", pruning->corrupt}, {"paths", Json::array()}};
        for (const auto& path : pruning->paths) {
            body["pruned"]["paths"].push_back(to_utf8(path));
        }
    }
    return json.of(body, findings);
}

}  // namespace tensorup
