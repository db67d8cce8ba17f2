#pragma once

#include "machine/machine.h"
#include "os/files.h"

namespace tensorup {

/// Compilers, Bazel and CMake on PATH, then this system's own tools, then CUDA toolkits and cuDNN.
std::vector<Tool> probe_tools();

/// The first version in what `PROGRAM --version` prints.
std::optional<Version> version_in_banner(std::string_view banner);
std::optional<Version> program_version(const fs::path& program);

}  // namespace tensorup
