#pragma once

#include <variant>

#include "compat/gpu_code.h"
#include "compat/requirements.h"
#include "machine/machine.h"

// The ways in which a machine can fail to meet some Requirements. How bad each is, a command's policy decides.

namespace tensorup {

struct WrongPlatform {
    Platform need;
    std::string have;
};

struct CpuLacks {
    Strings features;
};

struct GlibcMissing {};

struct GlibcTooOld {
    Version need;
    Version have;
};

/// Both are symbol versions, such as GLIBCXX_3.4.30.
struct LibstdcxxTooOld {
    std::string need;
    std::string have;
};

struct VcRuntimeMissing {};

struct VcRuntimeTooOld {
    Version need;
    Version have;
    bool is_beside_python = false;
};

struct DriverLibraryMissing {};

struct NoGpu {};

/// No GPU's compute capability is known.
struct GpuUnknown {};

/// The GPU has no machine code, or too little.
struct GpuCodeLacking {
    Gpu gpu;
    GpuSupport support = GpuSupport::none;
    std::vector<GpuTargets> code;
    /// It is the CUDA libraries that lack it.
    bool is_in_libraries = false;
    bool is_leading_gpu = false;
    bool no_gpu_works = false;
};

/// The CUDA libraries load, but are known to fail on this GPU.
struct CudaPredatesGpu {
    Version cuda;
    Gpu gpu;
};

struct GpuTooOldForWsl {
    Gpu gpu;
};

/// The drivers that would do.
struct DriverRange {
    Version first;
    /// The last branch that serves the GPU.
    std::optional<Version> last;
    Os os = Os::linux;
    bool wsl = false;
};

struct DriverMissing {
    DriverRange wanted;
};

struct DriverMismatch {};

struct DriverUnknown {
    Version need;
};

struct DriverTooOld {
    Version need;
    Version have;
    Version cuda;
    /// It runs the libraries of that CUDA, but cannot compile its PTX.
    bool for_ptx = false;
    DriverRange wanted;
};

struct DriverPredatesGpu {
    Version have;
    Gpu gpu;
    DriverRange wanted;
};

enum class PythonMismatch { bits, variant, version };

/// None of the machine's Pythons fits.
struct PythonMissing {
    PythonRequirements need;
    Versions have;
    /// One would fit if it were 64-bit.
    bool only_32_bit = false;
};

using Violation =
    std::variant<WrongPlatform, CpuLacks, GlibcMissing, GlibcTooOld, LibstdcxxTooOld, VcRuntimeMissing, VcRuntimeTooOld,
                 DriverLibraryMissing, NoGpu, GpuUnknown, GpuCodeLacking, CudaPredatesGpu, GpuTooOldForWsl,
                 DriverMissing, DriverMismatch, DriverUnknown, DriverTooOld, DriverPredatesGpu, PythonMissing>;
using Violations = std::vector<Violation>;

template <class... Kinds>
bool is_one_of(const Violation& violation) {
    return (std::holds_alternative<Kinds>(violation) || ...);
}

}  // namespace tensorup
