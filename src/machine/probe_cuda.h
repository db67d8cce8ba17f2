#pragma once

#include "machine/machine.h"
#include "os/files.h"

namespace tensorup {

/// The CUDA toolkit, cuDNN and CUPTI under `root`, read from their files.
std::vector<Tool> cuda_tools_in(const fs::path& root);

/// The same for every place where this system has them.
std::vector<Tool> probe_cuda();

}  // namespace tensorup
