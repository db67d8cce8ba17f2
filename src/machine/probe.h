#pragma once

#include <chrono>

#include "catalog/catalog.h"
#include "machine/machine.h"

namespace tensorup {

struct Probed {
    Machine machine;
    /// What could not be found out, and what is wrong with the driver.
    Findings findings;
};

/// Looks at this computer, all probes at once. What hangs or crashes is left unknown, with a finding.
Probed probe_machine(const Catalog& catalog);

/// The same without the search for Pythons and tools, which takes most of the time.
Probed probe_hardware(const Catalog& catalog);

/// How long one probe may take: five seconds, or TENSORUP_PROBE_SECONDS.
std::chrono::milliseconds probe_time_limit();

}  // namespace tensorup
