#pragma once

#include "os/files.h"

// Where this operating system's users and installers put things. Nothing here checks that they work.

namespace tensorup {

struct PythonPlace {
    fs::path program;
    std::string origin;  ///< "venv", "conda", "path", "pyenv" or "uv"
};

/// In order of preference; one program may appear under several names.
std::vector<PythonPlace> python_places();

/// Folders that may be a CUDA toolkit or hold cuDNN.
std::vector<fs::path> cuda_places();

struct PipConfigFiles {
    std::vector<fs::path> global;
    std::vector<fs::path> user;
};

/// In the order that pip reads them: later ones win.
PipConfigFiles pip_config_places();

}  // namespace tensorup
