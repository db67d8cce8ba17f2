#include "diagnose/elf_search.h"

#include "binary/ld_cache.h"
#include "os/system.h"

namespace tensorup {
namespace {

/// Where Debian's, and then Red Hat's, ld.so looks last.
Strings default_folders() {
    return {"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

void add_run_path(const Strings& entries, const Library& owner, std::vector<fs::path>& folders) {
    const auto origin = to_utf8(owner.path.parent_path());
    for (auto entry : entries) {
        for (const auto& [token, value] :
             {std::pair<std::string, std::string>("ORIGIN", origin),
              {"PLATFORM", "x86_64"},
              {"LIB", is_folder(default_folders()[0]) ? "lib/x86_64-linux-gnu" : "lib64"}}) {
            entry = replace_all(replace_all(entry, join({"${", token, "}"}, ""), value), join({"$", token}, ""), value);
        }
        folders.push_back(to_path(entry));
    }
}

}  // namespace

ElfSearch::ElfSearch() : cache_(parse_ld_cache(read_bytes("/etc/ld.so.cache", 16U << 20U).value_or(""))) {
    const auto list = variable("LD_LIBRARY_PATH").value_or("");
    for (size_t start = 0; !list.empty() && start <= list.size();) {
        const auto end = std::min(list.find_first_of(":;", start), list.size());
        // An empty entry is the current folder.
        library_path_.push_back(to_path(end > start ? list.substr(start, end - start) : "."));
        start = end + 1;
    }
}

std::vector<fs::path> ElfSearch::candidates(const std::string& name, const Library* requester) const {
    if (contains(name, "/")) {
        return {to_path(name)};
    }
    auto folders = first;
    const bool has_runpath = requester != nullptr && !requester->binary.runpath.empty();
    for (const auto* library = requester; library != nullptr && !has_runpath; library = library->parent) {
        add_run_path(library->binary.runpath.empty() ? library->binary.rpath : Strings(), *library, folders);
    }
    append(folders, library_path_);
    if (has_runpath) {
        add_run_path(requester->binary.runpath, *requester, folders);
    }
    std::vector<fs::path> files;
    files.reserve(folders.size());
    for (const auto& folder : folders) {
        files.push_back(folder / to_path(name));
    }
    const auto defaults = default_folders();
    const bool no_defaults = requester != nullptr && requester->binary.no_default_folders;
    if (const auto cached = cache_.find(name); cached != cache_.end()) {
        const auto file = to_path(cached->second);
        append(files,
               no_defaults && has(defaults, to_utf8(file.parent_path())) ? std::vector<fs::path>() : std::vector{file});
    }
    for (const auto& folder : no_defaults ? Strings() : defaults) {
        files.push_back(to_path(folder) / to_path(name));
    }
    return files;
}

}  // namespace tensorup
