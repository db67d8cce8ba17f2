#pragma once

#include "report/json_report.h"
#include "report/text_report.h"
#include "source/build/build.h"

namespace tensorup {

/// What will be built, with what and where, and what it will cost. Without findings.
std::string build_proposal(const BuildOptions& options, const Build& build, const TextReport& text);

/// What came of it. Without findings.
std::string build_outcome(const BuildOptions& options, const Build& build, const TextReport& text);

using StageTimes = std::vector<std::pair<Text, std::chrono::duration<double>>>;

Page build_page(const BuildOptions& options, const Build& build, const Findings& findings, const StageTimes& stages);

/// The keys that a build adds to those of its plan.
Json build_json(const Build& build);

}  // namespace tensorup
