#pragma once

#include "base/result.h"
#include "base/strings.h"

namespace tensorup {

/// A set of targets, and how many of a file's fatbins have exactly those. Each fatbin must run on a GPU by itself.
struct GpuTargets {
    /// Capabilities such as 8.6, in order.
    Versions sass;
    Versions ptx;
    long long fatbins = 0;

    /// Those of the above that are there only as an `a` target, which runs on that capability and no other.
    Versions exact_sass;
    Versions exact_ptx;
    /// Those that are there only as an `f` target, which stays within its major as machine code always does.
    Versions family_ptx;
};

/// The GPU code of an ELF or PE file, wherever in its data it lies; the commonest set first. Fails with bad-input.
Result<std::vector<GpuTargets>> gpu_targets(std::string_view bytes, const std::string& name);

/// The rest of its data, for use within src/binary: it throws Malformed.
std::vector<std::string_view> data_between_fatbins(std::string_view bytes);

}  // namespace tensorup
