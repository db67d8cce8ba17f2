#pragma once

#include "base/result.h"

namespace tensorup {

/// A set of targets, and how many of a file's fatbins have exactly those. Each fatbin must run on a GPU by itself.
struct GpuTargets {
    /// Capabilities such as 8.6, in order.
    Versions sass;
    Versions ptx;
    long long fatbins = 0;
};

/// The GPU code of an ELF or PE file, wherever in its data it lies; the commonest set first. Fails with bad-input.
Result<std::vector<GpuTargets>> gpu_targets(std::string_view bytes, const std::string& name);

}  // namespace tensorup
