#include "inspection/roles.h"

#include <set>

namespace tensorup {
namespace {

bool is_python_module(const InspectedBinary& binary) {
    const auto name = lower(last_part(binary.path));
    return name.ends_with(".pyd") ||
           (name.ends_with(".so") &&
            (!name.starts_with("lib") || contains(name, ".cpython-") || contains(name, ".abi3.")));
}

/// Such as mkl_avx2.dll or _swigfaiss_avx512.so: one of several, of which the package picks one that the CPU can run.
bool is_named_for_a_cpu(const InspectedBinary& binary) {
    const Strings marks = {"avx", "sse3", "sse4", "fma", "x86-64-v", "x86_64_v", "haswell", "sandybridge", "skylake"};
    const auto name = lower(last_part(binary.path));
    return std::any_of(marks.begin(), marks.end(), [&](const std::string& mark) { return contains(name, mark); });
}

bool is_for_package_system(const InspectedBinary& binary, const Inspection& inspection) {
    return binary.binary.format == inspection.format && binary.binary.arch == inspection.arch;
}

/// Python's modules decide where there are any, since a package may carry tools for other systems.
void choose_package_system(Inspection& inspection) {
    std::map<std::pair<Format, std::string>, std::pair<uint64_t, uint64_t>> bytes;
    for (const auto& binary : inspection.binaries) {
        auto& [of_modules, of_all] = bytes[{binary.binary.format, binary.binary.arch}];
        of_modules += is_python_module(binary) ? binary.size : 0;
        of_all += binary.size;
    }
    const auto most =
        std::max_element(bytes.begin(), bytes.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
    if (most != bytes.end()) {
        std::tie(inspection.format, inspection.arch) = most->first;
    }
}

/// The binary, and those of the package that the loader brings in with it.
std::set<size_t> loaded_with(size_t root, const InspectedBinaries& binaries, const OwnLibraries& own) {
    std::set<size_t> loaded = {root};
    for (std::vector<size_t> open = {root}; !open.empty();) {
        const auto& imports = binaries[open.back()].binary.imports;
        open.pop_back();
        for (const auto& import : imports) {
            if (const auto index = own.find(import.library); index && !import.delayed && loaded.insert(*index).second) {
                open.push_back(*index);
            }
        }
    }
    return loaded;
}

}  // namespace

OwnLibraries::OwnLibraries(const Inspection& inspection) {
    for (size_t i = 0; i < inspection.binaries.size(); ++i) {
        if (const auto& binary = inspection.binaries[i]; is_for_package_system(binary, inspection)) {
            by_name_.try_emplace(lower(last_part(binary.path)), i);
        }
    }
    for (const auto& [link, target] : inspection.links) {
        if (const auto index = find(target)) {
            by_name_.try_emplace(lower(link), *index);
        }
    }
    for (size_t i = 0; i < inspection.binaries.size(); ++i) {
        const auto& binary = inspection.binaries[i];
        if (is_for_package_system(binary, inspection) && !binary.binary.soname.empty()) {
            by_name_.try_emplace(lower(binary.binary.soname), i);
        }
    }
}

std::optional<size_t> OwnLibraries::find(const std::string& library) const {
    const auto found = by_name_.find(lower(library));
    return found != by_name_.end() ? std::optional(found->second) : std::nullopt;
}

void assign_roles(Inspection& inspection) {
    auto& binaries = inspection.binaries;
    choose_package_system(inspection);
    if (binaries.size() == 1) {
        binaries.front().role = Role::core;
        return;
    }
    const OwnLibraries own(inspection);
    std::vector<size_t> modules;
    std::vector<size_t> libraries;
    uint64_t library_bytes = 0;
    for (size_t i = 0; i < binaries.size(); ++i) {
        if (is_for_package_system(binaries[i], inspection) && is_library_name(binaries[i].path) &&
            !is_named_for_a_cpu(binaries[i])) {
            (is_python_module(binaries[i]) ? modules : libraries).push_back(i);
            library_bytes += binaries[i].size;
        }
    }
    std::set<size_t> core;
    uint64_t core_bytes = modules.empty() ? library_bytes / 2 : 0;
    for (const auto root : modules.empty() ? libraries : modules) {
        const auto loaded = loaded_with(root, binaries, own);
        uint64_t bytes = 0;
        for (const auto index : loaded) {
            binaries[index].role = Role::part;
            bytes += binaries[index].size;
        }
        if (bytes > core_bytes) {
            core = loaded;
            core_bytes = bytes;
        }
    }
    for (const auto index : core) {
        binaries[index].role = Role::core;
    }
}

}  // namespace tensorup
