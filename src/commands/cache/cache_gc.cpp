#include "commands/cache/cache_gc.h"

#include "bazel/declarations.h"
#include "commands/cache/cache_contents.h"
#include "env/transaction/installed_files.h"
#include "os/entries.h"
#include "os/system.h"

namespace tensorup {
namespace {

void measure_tree(const fs::path& path, bool skip_links, CachePart& part) {
    const auto facts = look_at(path);
    std::error_code unknown;
    if (facts.kind == EntryKind::folder) {
        for (const auto& entry : folder_entries(path)) {
            measure_tree(entry, skip_links, part);
        }
    } else if (facts.kind == EntryKind::file && !to_utf8(path.filename()).starts_with("id-") &&
               (!skip_links || fs::hard_link_count(path, unknown) == 1 || unknown)) {
        part.bytes += facts.size;
        ++part.files;
    }
}

std::vector<CachePart> installer_parts() {
    std::vector<CachePart> parts;
    for (const char* name : {"tools", "uv", "pip", "conda"}) {
        parts.push_back({name, cache_folder() / name});
    }
    return parts;
}

bool is_unused_for(const fs::path& path, std::chrono::hours time) {
    std::error_code code;
    const auto used = fs::last_write_time(path, code);
    return !code && fs::file_time_type::clock::now() - used > time;
}

}  // namespace

std::vector<CachePart> survey_cache(const DownloadCache& cache, bool with_installers) {
    std::vector<CachePart> parts = {{"downloads", cache.entries()},
                                    {"partial", cache.own("partial")},
                                    {"bazel", cache.own("programs")},
                                    {"indexes", cache.own("declarations")}};
    for (auto& part : parts) {
        measure_tree(part.folder, false, part);
    }
    if (with_installers) {
        for (auto& part : installer_parts()) {
            for (const auto& entry : installer_cache_entries(part.name)) {
                measure_tree(entry, false, part);
            }
            parts.push_back(part);
        }
    }
    if (with_installers) {
        auto& builds = parts.emplace_back(CachePart{"builds", cache_folder() / "build"});
        const auto ours = build_cache_entries();
        for (const auto& entry : ours) {
            measure_tree(entry, false, builds);
        }
        for (const auto& source : list_folder(builds.folder)) {
            if (is_file(source / ".tensorup-source")) {
                measure_tree(source, false, builds);
            }
        }
    }
    measure_tree(cache.own("wheels"), true, parts[0]);
    measure_tree(cache.own("distdir"), true, parts[0]);
    measure_tree(cache.own("work"), false, parts[2]);
    measure_tree(cache.own("names"), false, parts[3]);
    std::erase_if(parts, [](const CachePart& part) { return part.files == 0; });
    return parts;
}

Pruning choose_for_pruning(const DownloadCache& cache, bool with_installers, std::optional<int> days) {
    Pruning pruning;
    CachePart total;
    const auto take = [&](const fs::path& path, bool skip_links) {
        pruning.paths.push_back(path);
        measure_tree(path, skip_links, total);
    };
    const auto is_old = [&](const fs::path& path) {
        return !days || is_unused_for(path, std::chrono::hours(24) * *days);
    };
    for (const auto& entry : list_folder(cache.entries())) {
        const auto hash = to_utf8(entry.filename());
        const auto file = entry / "file";
        if (!is_sha256(hash)) {
            continue;
        }
        const bool old = is_old(path_exists(file) ? file : entry);
        const bool corrupt = !old && path_exists(file) && sha256_of_file(file) != hash;
        if (old || corrupt) {
            take(entry, false);
            pruning.corrupt += corrupt ? 1 : 0;
        }
    }
    std::vector<fs::path> folders;
    for (const char* name : {"partial", "names", "declarations", "distdir", "wheels", "programs", "work"}) {
        folders.push_back(cache.own(name));
    }
    for (size_t i = 0; i < folders.size(); ++i) {
        const auto folder = folders[i];
        for (const auto& entry : list_folder(folder)) {
            // A name is good for as long as its file is there, and a lock may be in use.
            const auto named = folder == cache.own("names") ? read_bytes(entry, 65536).value_or("").substr(0, 64) : "";
            const bool kept = is_sha256(named)
                                  ? is_file(cache.file(named)) && !has(pruning.paths, cache.entries() / named)
                                  : entry.extension() == ".lock" && !is_unused_for(entry, std::chrono::hours(24));
            if (folder == cache.own("distdir") && is_folder(entry)) {
                folders.push_back(entry);
            } else if (!kept && (is_old(entry) || is_sha256(named))) {
                take(entry, true);
            }
        }
    }
    if (with_installers && !days) {
        for (const auto& part : installer_parts()) {
            for (const auto& entry : installer_cache_entries(part.name)) {
                take(entry, false);
            }
        }
    }
    if (with_installers) {
        for (const auto& entry : build_cache_entries()) {
            // What has no log is shared by the builds, and does not tell its last use.
            if (const auto log = entry / "build.log"; !days || (is_file(log) && is_old(log))) {
                take(entry, false);
            }
        }
    }
    pruning.bytes = total.bytes;
    return pruning;
}

Findings prune(const Pruning& pruning) {
    Findings findings;
    for (const auto& path : pruning.paths) {
        allow_removal(path);
        if (const auto removed = remove_tree(path); !removed) {
            findings.push_back(removed.error());
        }
    }
    // The folders that held them, if they are now empty.
    for (const auto& path : pruning.paths) {
        auto folder = path.parent_path();
        while (!name_below(cache_folder(), folder).empty() && look_at(folder).kind == EntryKind::folder &&
               folder_entries(folder).empty() && !remove_entry(folder)) {
            folder = folder.parent_path();
        }
    }
    return findings;
}

}  // namespace tensorup
