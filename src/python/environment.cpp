#include "python/environment.h"

#include "os/entries.h"
#include "os/system.h"
#include "python/distribution.h"

namespace tensorup {
namespace {

std::optional<Environment::Kind> marked_kind(const fs::path& root) {
    if (is_folder(root / "conda-meta")) {
        return Environment::Kind::conda;
    }
    // virtualenv before 20 wrote no pyvenv.cfg.
    const bool is_venv = is_file(root / "pyvenv.cfg") || is_file(root / "bin/activate_this.py") ||
                         is_file(root / "Scripts/activate_this.py");
    return is_venv ? std::optional(Environment::Kind::venv) : std::nullopt;
}

}  // namespace

Environment Environment::at(const fs::path& folder) {
    Environment environment{absolute_path(folder), Kind::other};
    const auto& root = environment.root;
    const auto entries = list_folder(root);
    const bool bare = std::all_of(entries.begin(), entries.end(), [](const fs::path& entry) {
        return entry.filename() == Layout::own_folder || entry.filename() == "lost+found";
    });
    if (!path_exists(root) || (is_folder(root) && bare) ||
        (is_file(root / Layout::own_folder / Layout::unmade_mark) && !environment.python())) {
        environment.kind = Kind::nothing;
    } else if (const auto kind = marked_kind(root)) {
        environment.kind = *kind;
    } else if (environment.python()) {
        environment.kind = Kind::prefix;
    }
    return environment;
}

Layout Environment::layout() const {
    return {host_os(), to_utf8(root), kind == Kind::conda || kind == Kind::prefix};
}

std::optional<fs::path> Environment::python() const {
    for (const char* name : {"bin/python3", "bin/python", "Scripts/python.exe", "python.exe"}) {
        if (auto program = (root / name).make_preferred(); is_program(program)) {
            return program;
        }
    }
    return std::nullopt;
}

bool Environment::is_conda_base() const {
    return kind == Kind::conda && is_folder(root / "condabin");
}

std::vector<fs::path> site_folders(const fs::path& prefix) {
    std::vector<fs::path> folders;
    auto places = list_folder(prefix / "lib");
    if (look_at(prefix / "lib64").kind == EntryKind::folder) {
        append(places, list_folder(prefix / "lib64"));
    }
    // conda links python3.1 to python3.10.
    std::erase_if(places, [](const fs::path& place) {
        return look_at(place).kind == EntryKind::link &&
               real_path(place).parent_path() == real_path(place.parent_path());
    });
    places.push_back(prefix / "Lib");
    for (const auto& place : places) {
        for (const auto& folder : {place / "site-packages", place / "dist-packages"}) {
            if (is_folder(folder)) {
                folders.push_back(folder);
            }
        }
    }
    return folders;
}

Variables activation_variables(const Layout& layout) {
    if (layout.os != Os::windows || !layout.conda || host_os() != Os::windows) {
        return {};
    }
    return {{"PATH", join({layout.root, layout.path({"Library", "mingw-w64", "bin"}), layout.path({"Library", "bin"}),
                           layout.path({"Scripts"}), variable("PATH").value_or("")},
                          ";")}};
}

std::optional<fs::path> active_environment() {
    const auto venv = variable("VIRTUAL_ENV");
    const auto active = venv ? venv : variable("CONDA_PREFIX");
    return active ? std::optional(to_path(*active)) : std::nullopt;
}

std::vector<Environment> environments_here() {
    constexpr size_t most = 3;
    std::vector<Environment> found;
    for (const auto& entry : list_folder(".")) {
        if (found.size() < most && is_folder(entry) && marked_kind(entry)) {
            found.push_back(Environment::at(entry));
        }
    }
    return found;
}

InstalledPackages installed_packages(const fs::path& site_packages) {
    InstalledPackages packages;
    for (const auto& entry : list_folder(site_packages)) {
        if (const auto name = metadata_name(entry); name && !name->version.empty()) {
            packages[name->package] = name->version;
        }
    }
    return packages;
}

}  // namespace tensorup
