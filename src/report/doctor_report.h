#pragma once

#include "env/examine.h"
#include "env/install/install.h"
#include "report/json_report.h"
#include "report/text_report.h"

namespace tensorup {

/// The checklist, then the findings.
std::string examination_text(const Examined& examined, const TextReport& text);

/// With all that a bug report needs: the machine, the packages, the libraries and the variables that bear on them.
Page examination_page(const Examined& examined, const Findings& findings, const Machine& machine);

/// `repair` is the install that --fix ran, if it ran one.
std::string examination_json(const Examined& examined, const std::optional<Installation>& repair,
                             const Findings& findings, const JsonReport& json);

}  // namespace tensorup
