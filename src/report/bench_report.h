#pragma once

#include "commands/bench/bench.h"
#include "report/json_report.h"
#include "report/text_report.h"

namespace tensorup {

/// The environments, a table for each device and precision, and the findings.
std::string bench_text(const Bench& bench, const TextReport& text);

Page bench_page(const Bench& bench, const Machine& machine);

std::string bench_json(const Bench& bench, const Findings& findings, const JsonReport& json);

}  // namespace tensorup
