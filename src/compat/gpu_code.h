#pragma once

#include "binary/fatbin.h"
#include "catalog/catalog.h"

namespace tensorup {

enum class GpuSupport { native, mostly_from_ptx, from_ptx, mostly_none, none };

/// How many fatbins run on one GPU, and how.
struct FatbinCount {
    long long native = 0;
    long long compiled = 0;
    long long neither = 0;

    long long all() const { return native + compiled + neither; }
};

FatbinCount count_fatbins(const std::vector<GpuTargets>& targets, const Version& capability);

/// How code with these targets runs on a GPU; natively when there are none. Libraries such as cuBLAS keep fatbins for
/// single architectures and choose among them, so those that do not run count only where the code was evidently built
/// alike for all its GPUs.
GpuSupport gpu_support(const std::vector<GpuTargets>& targets, const Version& capability);

/// Whether the driver has to compile it first.
inline bool is_compiled(GpuSupport support) {
    return support == GpuSupport::from_ptx || support == GpuSupport::mostly_from_ptx;
}

/// What the catalog says of a build, in the form that files give.
inline std::vector<GpuTargets> targets_of(const GpuCode& code) {
    return {{.sass = code.sass, .ptx = code.ptx, .fatbins = 1}};
}

/// The capabilities of all the sets together, in order, with `a` or `f` after those that are there only as such.
Strings sass_names(const std::vector<GpuTargets>& targets);
Strings ptx_names(const std::vector<GpuTargets>& targets);

}  // namespace tensorup
