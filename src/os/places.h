#pragma once

#include "base/strings.h"
#include "os/files.h"

// Where this operating system's users and installers put things. Nothing here checks that they work.

namespace tensorup {

struct PythonPlace {
    fs::path program;
    std::string origin;  ///< "venv", "conda", "path", "pyenv", "uv", "registry", "launcher", "store" or store_stub
};

/// The python.exe that comes with Windows and only opens the Microsoft Store.
inline constexpr std::string_view store_stub = "store-stub";

/// In order of preference; one program may appear under several names.
std::vector<PythonPlace> python_places();

/// Folders that may be a CUDA toolkit or hold cuDNN.
std::vector<fs::path> cuda_places();

/// The folders that may be conda environments, given where this system's installers put conda itself.
std::vector<fs::path> conda_prefixes(std::vector<fs::path> roots);

/// The DLLs that Windows always takes from System32, in lower case. None on Linux.
Strings known_dlls();

fs::path uv_data_folder();
fs::path uv_python_folder();

/// Where the system's uv.toml may be, and then the user's.
std::vector<fs::path> uv_config_places();

struct PipConfigFiles {
    std::vector<fs::path> global;
    std::vector<fs::path> user;
};

/// In the order that pip reads them: later ones win.
PipConfigFiles pip_config_places();

}  // namespace tensorup
