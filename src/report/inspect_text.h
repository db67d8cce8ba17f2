#pragma once

#include "inspection/inspection.h"
#include "report/text_report.h"

namespace tensorup {

/// What it needs, then the verdict and the findings. `verbose` shortens no list, and adds every binary.
std::string inspection_text(const Inspection& inspection, const Findings& findings, bool verbose,
                            const TextReport& report);

}  // namespace tensorup
