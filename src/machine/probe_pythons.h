#pragma once

#include "machine/machine.h"
#include "os/process.h"

namespace tensorup {

/// Asks one interpreter what it is. One that does not answer comes back with its path alone.
Python describe_python(const fs::path& program);

std::vector<Python> probe_pythons();

/// The same, with how the run ended.
std::pair<Python, Outcome> ask_python(const fs::path& program, std::chrono::milliseconds time_limit);

}  // namespace tensorup
