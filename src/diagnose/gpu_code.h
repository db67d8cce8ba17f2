#pragma once

#include "binary/fatbin.h"
#include "catalog/catalog.h"
#include "machine/machine.h"

namespace tensorup {

enum class GpuSupport { native, mostly_from_ptx, from_ptx, mostly_none, none };

/// How code with these targets runs on a GPU. Libraries such as cuBLAS keep fatbins for single architectures and choose
/// among them, so those that do not run count only where the code was evidently built alike for all its GPUs.
GpuSupport gpu_support(const std::vector<GpuTargets>& targets, const Version& capability);

/// For `fit`, to judge the driver by: whether this GPU is served by machine code, or has to have PTX compiled.
GpuCode code_for(const std::vector<GpuTargets>& targets, const Version& capability);

/// Judges each GPU whose capability is known, with the cause gpu-arch: an error when the code runs on none of them,
/// else a warning for each that lacks machine code. Nothing when `targets` is empty. `name` is what holds the code.
Findings fit_gpu_code(const std::vector<GpuTargets>& targets, const std::string& name, const Machine& machine);

/// The capabilities of all the sets together, in order, with `a` or `f` after those that are there only as such.
Strings sass_names(const std::vector<GpuTargets>& targets);
Strings ptx_names(const std::vector<GpuTargets>& targets);

}  // namespace tensorup
