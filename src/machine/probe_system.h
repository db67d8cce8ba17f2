#pragma once

#include "machine/machine.h"
#include "os/files.h"

// What only one operating system has. On Linux all of these find nothing.

namespace tensorup {

WindowsFacts probe_windows();

/// The Visual C++ runtime that lies beside this Python, or beside the one that its venv was made from.
std::optional<Version> own_vc_runtime(const fs::path& python);

/// Visual Studio with its compilers, the Windows SDKs, and clang-cl.
std::vector<Tool> probe_studios();

/// MSYS2 with the tools that a build takes from it, and the other programs called bash.
std::vector<Tool> probe_shells();

}  // namespace tensorup
