#pragma once

#include "machine/machine.h"
#include "os/files.h"

namespace tensorup {

/// Compilers, Bazel and CMake on PATH, then CUDA toolkits and cuDNN.
std::vector<Tool> probe_tools();

/// The first version in what `PROGRAM --version` prints.
std::optional<Version> version_in_banner(std::string_view banner);
std::optional<Version> program_version(const fs::path& program);

/// The CUDA toolkit and the cuDNN under `root`, read from their files.
std::vector<Tool> cuda_tools_in(const fs::path& root);

}  // namespace tensorup
