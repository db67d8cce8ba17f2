#pragma once

#include "plan/request.h"
#include "python/environment.h"

namespace tensorup {

/// The environment to work on when none is named: the active one, else .venv. conda's base environment, which most
/// users have active without choosing it, counts only for `reading`, and only when there is no .venv.
fs::path default_environment(bool reading);

/// Refuses a system Python, and a folder that holds other things.
Result<> check_installable(const Environment& environment);

/// Tells the request what an existing environment has already settled.
Result<> bind_to_environment(Request& request, const Environment& environment);

}  // namespace tensorup
