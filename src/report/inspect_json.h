#pragma once

#include "inspection/inspection.h"
#include "report/json_report.h"

namespace tensorup {

/// docs/inspect.md lists the keys.
std::string inspection_json(const Inspection& inspection, const Findings& findings, const JsonReport& report);

}  // namespace tensorup
