#include "os/places.h"
#include "os/process.h"
#include "os/registry.h"
#include "os/system.h"

namespace tensorup {
namespace {

bool is_alias_folder(const fs::path& folder) {
    return lower(to_utf8(folder)).ends_with(R"(\microsoft\windowsapps)");
}

/// The aliases at the top stand for whichever app claimed them last, and one opens the Store or downloads a Python.
/// Each app has its own in a folder beneath.
void add_store_pythons(const fs::path& aliases, std::vector<PythonPlace>& places) {
    bool claimed = false;
    for (const auto& app : list_folder(aliases)) {
        const auto name = to_utf8(app.filename());
        claimed = claimed || name.starts_with("PythonSoftwareFoundation.");
        if (name.starts_with("PythonSoftwareFoundation.Python.")) {
            places.push_back({app / "python.exe", "store"});
        }
    }
    if (!claimed) {
        places.push_back({aliases / "python.exe", std::string(store_stub)});
    }
}

/// PEP 514.
void add_registered_pythons(std::vector<PythonPlace>& places) {
    for (const char* root :
         {R"(HKCU\Software\Python)", R"(HKLM\Software\Python)", R"(HKLM\Software\WOW6432Node\Python)"}) {
        for (const auto& company : registry_subkeys(root)) {
            for (const auto& tag : registry_subkeys(company)) {
                const auto key = tag + "\\InstallPath";
                const auto prefix = registry_text(key).value_or("");
                const auto program =
                    registry_text(key, "ExecutablePath").value_or(prefix.empty() ? "" : prefix + "\\python.exe");
                // A Store app's own file can be started only through its alias.
                if (!program.empty() && !contains(lower(program), "\\windowsapps\\")) {
                    places.push_back({absolute_path(to_path(program)), "registry"});
                }
            }
        }
    }
}

/// The launcher's lines are " -V:3.12 *   C:\...\python.exe", or before 3.11 " -3.7-64   C:\...\python.exe *".
void add_launcher_pythons(std::vector<PythonPlace>& places) {
    const auto launcher = find_program("py");
    if (!launcher || is_alias_folder(launcher->parent_path())) {
        return;
    }
    const auto listed = run_process({{to_utf8(*launcher), "-0p"}}, {.time_limit = std::chrono::seconds(2)});
    for (const auto& line : split(listed.out, "\r\n")) {
        const auto drive = line.find(":\\");
        const auto end = lower(line).rfind(".exe");
        if (drive > 0 && drive < end && end != std::string::npos && !contains(lower(line), "\\windowsapps\\")) {
            places.push_back({to_path(line.substr(drive - 1, end + 5 - drive)), "launcher"});
        }
    }
}

std::vector<fs::path> conda_roots() {
    std::vector<fs::path> roots = {below("APPDATA", "mamba")};
    for (const char* parent : {"USERPROFILE", "LOCALAPPDATA", "ProgramData"}) {
        for (const char* name : {"miniforge3", "mambaforge", "miniconda3", "anaconda3", "micromamba"}) {
            roots.push_back(below(parent, name));
        }
    }
    std::erase(roots, fs::path());
    return roots;
}

bool holds_cuda_dll(const fs::path& folder) {
    const auto files = list_folder(folder);
    return std::any_of(files.begin(), files.end(), [](const fs::path& file) {
        const auto name = lower(to_utf8(file.filename()));
        return name.starts_with("cudart64_") || name.starts_with("cudnn64_");
    });
}

}  // namespace

std::vector<PythonPlace> python_places() {
    std::vector<PythonPlace> places;
    const auto add_prefixes = [&](const std::vector<fs::path>& prefixes, const char* origin) {
        for (const auto& prefix : prefixes) {
            if (!prefix.empty()) {
                places.push_back({prefix / "python.exe", origin});
            }
        }
    };
    add_prefixes({below("VIRTUAL_ENV", "Scripts")}, "venv");
    add_prefixes({folder_variable("CONDA_PREFIX")}, "conda");
    for (const auto& folder : search_path()) {
        if (is_alias_folder(folder)) {
            add_store_pythons(folder, places);
        } else {
            add_prefixes({folder}, "path");
        }
    }
    add_registered_pythons(places);
    add_launcher_pythons(places);
    add_prefixes(list_folder(below("USERPROFILE", R"(.pyenv\pyenv-win\versions)")), "pyenv");
    add_prefixes(list_folder(uv_python_folder()), "uv");
    add_prefixes(conda_prefixes(conda_roots()), "conda");
    for (auto& place : places) {
        if (is_folder(place.program.parent_path() / "conda-meta")) {
            place.origin = "conda";
        }
    }
    return places;
}

std::vector<fs::path> cuda_places() {
    std::vector<fs::path> places;
    for (const auto& [name, value] : all_variables()) {
        if (name.starts_with("CUDA_PATH") || has(Strings{"CUDA_HOME", "CUDNN", "CUDNN_HOME", "CUDNN_PATH"}, name)) {
            append(places, folders_in_path(value));
        }
    }
    for (const auto& key : registry_subkeys(R"(HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA)")) {
        append(places, folders_in_path(registry_text(key, "InstallDir").value_or("")));
    }
    append(places, list_folder(below("ProgramFiles", R"(NVIDIA GPU Computing Toolkit\CUDA)")));
    append(places, list_folder(below("ProgramFiles", R"(NVIDIA\CUDNN)")));
    // Where TensorFlow's guide has people unpack cuDNN.
    append(places, folders_in_path(variable("SystemDrive").value_or("C:") + R"(\tools\cuda)"));
    for (const auto& folder : search_path()) {
        if (lower(to_utf8(folder.filename())) == "bin" && holds_cuda_dll(folder)) {
            places.push_back(folder.parent_path());
        }
    }
    return places;
}

Strings known_dlls() {
    const std::string key = R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\KnownDLLs)";
    Strings names;
    for (const auto& value : registry_value_names(key)) {
        names.push_back(lower(registry_text(key, value).value_or("")));
    }
    return names;
}

fs::path uv_data_folder() {
    return below("APPDATA", "uv");
}

std::vector<fs::path> uv_config_places() {
    return {below("ProgramData", R"(uv\uv.toml)"), below("APPDATA", R"(uv\uv.toml)")};
}

PipConfigFiles pip_config_places() {
    return {{below("ProgramData", R"(pip\pip.ini)")},
            {below("USERPROFILE", R"(pip\pip.ini)"), below("APPDATA", R"(pip\pip.ini)")}};
}

}  // namespace tensorup
