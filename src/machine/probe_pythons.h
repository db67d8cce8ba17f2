#pragma once

#include "machine/machine.h"
#include "os/files.h"

namespace tensorup {

/// Asks one interpreter what it is. One that does not answer comes back with its path alone.
Python describe_python(const fs::path& program);

std::vector<Python> probe_pythons();

}  // namespace tensorup
