#include "env/loader/elf_search.h"

#include "binary/ld_cache.h"

namespace tensorup {
namespace {

/// Where Debian's, and then Red Hat's, ld.so looks last.
Strings default_folders() {
    return {"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

fs::path with_tokens_replaced(std::string entry, const fs::path& owner) {
    for (const auto& [token, value] : {std::pair<std::string, std::string>("ORIGIN", to_utf8(owner.parent_path())),
                                       {"PLATFORM", "x86_64"},
                                       {"LIB", is_folder(default_folders()[0]) ? "lib/x86_64-linux-gnu" : "lib64"}}) {
        entry = replace_all(replace_all(entry, join({"${", token, "}"}, ""), value), join({"$", token}, ""), value);
    }
    return to_path(entry);
}

void add_run_path(const Strings& entries, const Library& owner, std::vector<fs::path>& folders) {
    for (const auto& entry : entries) {
        folders.push_back(with_tokens_replaced(entry, owner.path));
    }
}

}  // namespace

ElfSearch::ElfSearch(const std::string& library_path, const fs::path& program)
    : cache_(parse_ld_cache(read_bytes("/etc/ld.so.cache", 16U << 20U).value_or(""))) {
    for (size_t start = 0; !library_path.empty() && start <= library_path.size();) {
        const auto end = std::min(library_path.find_first_of(":;", start), library_path.size());
        // An empty entry is the current folder.
        library_path_.push_back(
            with_tokens_replaced(end > start ? library_path.substr(start, end - start) : ".", program));
        start = end + 1;
    }
}

std::optional<std::string> ElfSearch::add_loaded(const fs::path& file) {
    const auto binary = MappedFile::open(file).and_then([](const MappedFile& m) { return read_binary(m.bytes(), ""); });
    if (!binary || binary->soname.empty()) {
        return std::nullopt;
    }
    const auto link = file.parent_path() / to_path(binary->soname);
    loaded_.emplace(binary->soname, path_identity(link) == path_identity(file) ? link : file);
    return binary->soname;
}

std::vector<fs::path> ElfSearch::candidates(const std::string& name, const Library* requester) const {
    if (contains(name, "/")) {
        return {with_tokens_replaced(name, requester != nullptr ? requester->path : fs::path())};
    }
    // The others follow it, for the sake of naming a copy that would have done better.
    std::vector<fs::path> files;
    if (loaded_.contains(name)) {
        files.push_back(loaded_.at(name));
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
    const auto defaults = default_folders();
    // A glibc of its own, as on a cluster, looks beside itself.
    if (const auto libc = loaded_.find("libc.so.6");
        libc != loaded_.end() && !has(defaults, to_utf8(libc->second.parent_path()))) {
        folders.push_back(libc->second.parent_path());
    }
    for (const auto& folder : folders) {
        files.push_back(folder / to_path(name));
    }
    const bool no_defaults = requester != nullptr && requester->binary.no_default_folders;
    if (const auto cached = cache_.find(name); cached != cache_.end()) {
        const auto file = to_path(cached->second);
        if (!no_defaults || !has(defaults, to_utf8(file.parent_path()))) {
            files.push_back(file);
        }
    }
    if (!no_defaults) {
        for (const auto& folder : defaults) {
            files.push_back(to_path(folder) / to_path(name));
        }
    }
    return files;
}

}  // namespace tensorup
