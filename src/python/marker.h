#pragma once

#include "base/platform.h"
#include "base/version.h"

namespace tensorup {

/// Whether a PEP 508 marker holds for 64-bit CPython on x86-64. An empty one always does. Nothing when it is malformed
/// or nests deeper than 32 levels.
std::optional<bool> marker_holds(std::string_view marker, Os os, const Version& python);

}  // namespace tensorup
