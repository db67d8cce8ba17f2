#pragma once

#include "inspection/inspection.h"

namespace tensorup {

/// Reads every ELF and PE file of the package, several at a time, and adds a finding for each that cannot be read.
/// A wheel's members are inflated in memory: at most the largest one and 512 MB more are held at once.
InspectedBinaries read_binaries(const Package& package, Findings& findings);

}  // namespace tensorup
