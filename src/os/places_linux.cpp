#include "base/strings.h"
#include "os/places.h"
#include "os/system.h"

namespace tensorup {
namespace {

/// python, python3 and python3.12, but not python3-config or pythonw.
bool is_python_name(std::string_view name) {
    constexpr std::string_view stem = "python";
    return name.starts_with(stem) && name.find_first_not_of("0123456789.", stem.size()) == std::string_view::npos;
}

fs::path data_folder() {
    return variable("XDG_DATA_HOME").value_or(home_folder() / ".local/share");
}

std::vector<fs::path> conda_roots() {
    const auto home = home_folder();
    std::vector<fs::path> roots = {"/opt/conda", home / ".local/share/mamba"};
    for (const char* name : {"miniforge3", "mambaforge", "miniconda3", "anaconda3", "micromamba"}) {
        roots.push_back(home / name);
    }
    return roots;
}

}  // namespace

std::vector<PythonPlace> python_places() {
    std::vector<PythonPlace> places;
    const auto add_prefixes = [&](const std::vector<fs::path>& prefixes, const char* origin) {
        for (const auto& prefix : prefixes) {
            places.push_back({prefix / (path_exists(prefix / "bin/python3") ? "bin/python3" : "bin/python"), origin});
        }
    };
    const auto add_folder = [&](const fs::path& folder, const char* origin) {
        for (const auto& file : list_folder(folder)) {
            if (is_python_name(file.filename().native())) {
                places.push_back({file, origin});
            }
        }
    };

    for (const auto& [name, origin] : {std::pair{"VIRTUAL_ENV", "venv"}, std::pair{"CONDA_PREFIX", "conda"}}) {
        if (const auto prefix = variable(name)) {
            add_prefixes({*prefix}, origin);
        }
    }
    for (const auto& folder : search_path()) {
        // A shim is a slow script that stands for one of the versions listed below. WSL's drives hold only .exe files.
        if (folder.filename() != "shims" && !folder.native().starts_with("/mnt/c/")) {
            add_folder(folder, "path");
        }
    }
    const auto home = home_folder();
    add_prefixes(list_folder(fs::path(variable("PYENV_ROOT").value_or(home / ".pyenv")) / "versions"), "pyenv");
    add_prefixes(list_folder(home / ".asdf/installs/python"), "path");
    add_prefixes(list_folder(data_folder() / "mise/installs/python"), "path");
    add_prefixes(list_folder(uv_python_folder()), "uv");
    add_prefixes(conda_prefixes(conda_roots()), "conda");
    return places;
}

std::vector<fs::path> cuda_places() {
    std::vector<fs::path> places;
    for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDNN_HOME", "CONDA_PREFIX"}) {
        if (const auto folder = variable(name)) {
            places.emplace_back(*folder);
        }
    }
    if (const auto nvcc = find_program("nvcc")) {
        places.push_back(real_path(*nvcc).parent_path().parent_path());
    }
    for (const char* parent : {"/usr/local", "/opt"}) {
        for (const auto& folder : list_folder(parent)) {
            if (folder.filename().native().starts_with("cud")) {
                places.push_back(folder);
            }
        }
    }
    places.emplace_back("/usr");
    return places;
}

Strings known_dlls() {
    return {};
}

fs::path uv_data_folder() {
    return data_folder() / "uv";
}

std::vector<fs::path> uv_config_places() {
    std::vector<fs::path> files = {"/etc/uv/uv.toml"};
    for (const auto& folder : split(variable("XDG_CONFIG_DIRS").value_or("/etc/xdg"), ":")) {
        files.push_back(fs::path(folder) / "uv/uv.toml");
    }
    files.push_back(fs::path(variable("XDG_CONFIG_HOME").value_or(home_folder() / ".config")) / "uv/uv.toml");
    return files;
}

PipConfigFiles pip_config_places() {
    PipConfigFiles files;
    for (const auto& folder : split(variable("XDG_CONFIG_DIRS").value_or("/etc/xdg"), ":")) {
        files.global.push_back(fs::path(folder) / "pip/pip.conf");
    }
    files.global.emplace_back("/etc/pip.conf");
    const fs::path settings = variable("XDG_CONFIG_HOME").value_or(home_folder() / ".config");
    files.user = {home_folder() / ".pip/pip.conf", settings / "pip/pip.conf"};
    return files;
}

}  // namespace tensorup
