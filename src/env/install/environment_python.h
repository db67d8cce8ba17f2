#pragma once

#include "machine/machine.h"
#include "python/environment.h"

namespace tensorup {

/// From the environment's files alone, since it may have come with a stranger's repository. Fails with broken-install.
Result<Python> read_environment_python(const Environment& environment);

/// For after the user's consent: runs it once, if there is an environment.
Result<> check_python_runs(const Environment& environment);

}  // namespace tensorup
