#pragma once

#include "catalog/catalog.h"
#include "machine/machine.h"

namespace tensorup {

struct GpuNeeds {
    /// The CUDA libraries that it runs on, and the toolkit that compiled its code.
    Version cuda;
    Version built_with;
    GpuCode code;
    /// The GPUs that those libraries hold code for.
    Range library_capabilities;
};

/// What a build of TensorFlow needs of a machine.
struct Needs {
    Strings cpu_features;
    std::optional<Version> glibc;
    std::optional<GpuNeeds> gpu;
    std::optional<Version> vc_runtime;
    /// The runtime beside the Python that will load it, which hides the system's.
    std::optional<Version> vc_runtime_of_python;
};

struct Fit {
    /// What no change of software on this system can cure.
    Findings barriers;
    /// Errors that the user can remove, and warnings.
    Findings findings;
    /// The GPU is reached only through libraries that are known to fail on it.
    bool unreliable = false;
    /// How many of several GPUs it has no code for.
    int unused_gpus = 0;

    void add(const Fit& more);
};

/// The one judge of whether a build works on a machine. What the machine leaves unknown is never held against it.
/// Summaries do not name the release, so that neighbours that fail alike can be told as one.
Fit fit(const Needs& needs, const Machine& machine, const Catalog& catalog);

/// False when the features are unknown.
bool cpu_has(const Machine& machine, const std::string& feature);

/// The system whose driver serves the GPU, which under WSL is Windows.
Os driver_os(const Machine& machine);

/// The first driver branch that knows this GPU, such as 570; zero when the catalog does not.
Version first_driver(const Gpu& gpu, const Machine& machine, const Catalog& catalog);

/// The GPU with the highest known capability.
std::optional<Gpu> leading_gpu(const Machine& machine);

/// "3.7 to 3.10", or the one version.
Text span_of(const Version& first, const Version& last);

}  // namespace tensorup
