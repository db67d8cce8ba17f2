#include "env/loader/dll_search.h"

#include "os/places.h"
#include "os/system.h"

namespace tensorup {
namespace {

/// Linux minds letter case where Windows would not.
fs::path in_any_case(const fs::path& folder, const std::string& name) {
    if (host_os() != Os::windows) {
        for (const auto& file : list_folder(folder)) {
            if (lower(to_utf8(file.filename())) == lower(name)) {
                return file;
            }
        }
    }
    return folder / to_path(name);
}

}  // namespace

WindowsPlaces windows_places() {
    return {.windows = host_os() == Os::windows ? to_path(variable("SystemRoot").value_or("C:\\Windows")) : fs::path(),
            .path = search_path(),
            .known_dlls = known_dlls()};
}

DllSearch::DllSearch(const WindowsPlaces& places, Order order, const fs::path& own) : places_(places) {
    const auto system = [&](const char* name) { return places.windows.empty() ? fs::path() : places.windows / name; };
    if (order == Order::safe) {
        folders_ = {own, places.application};
        append(folders_, places.added);
        folders_.push_back(system("System32"));
    } else {
        folders_ = {order == Order::altered ? own : places.application, system("System32"), system("System"),
                    places.windows, absolute_path(".")};
        append(folders_, places.path);
    }
    std::erase(folders_, fs::path());
}

bool DllSearch::is_given(const std::string& name) const {
    const auto small = lower(name);
    const bool api_set = small.starts_with("api-ms-") || small.starts_with("ext-ms-");
    // Before Windows 10, those of the C runtime are files that an update brings.
    if (api_set && (places_.has_api_sets || !small.starts_with("api-ms-win-crt"))) {
        return true;
    }
    return has(places_.known_dlls, small);
}

bool DllSearch::is_trusted(const fs::path& file) const {
    const auto name = lower(to_utf8(file.filename()));
    const bool added_later = name.starts_with("msvcp1") || name.starts_with("vcruntime") || name.starts_with("cu");
    return !added_later && !places_.windows.empty() && file.parent_path() == places_.windows / "System32";
}

std::vector<fs::path> DllSearch::candidates(const std::string& name, const Library* /*requester*/) const {
    std::vector<fs::path> files;
    for (const auto* folders : {&first, &folders_}) {
        for (const auto& folder : *folders) {
            files.push_back(in_any_case(folder, name));
        }
    }
    return files;
}

}  // namespace tensorup
