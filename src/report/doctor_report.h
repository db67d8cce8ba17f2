#pragma once

#include "jobs/doctor/doctor.h"
#include "report/json_report.h"
#include "report/text_report.h"

namespace tensorup {

/// The checklist, then the findings.
std::string examination_text(const Examined& examined, const TextReport& text);

/// `repair` is the install that --fix ran, if it ran one.
std::string examination_json(const Examined& examined, const std::optional<Installation>& repair,
                             const Findings& findings, const JsonReport& json);

}  // namespace tensorup
