#pragma once

#include "cli/arguments.h"
#include "cli/console.h"

namespace tensorup {

// Each prints its result and gives the exit status, or fails before it has printed anything.

Result<int> probe_command(const Arguments& arguments, const Catalog& catalog, Console& console);
Result<int> plan_command(const Arguments& arguments, const Catalog& catalog, Console& console);
Result<int> install_command(const Arguments& arguments, const Catalog& catalog, Console& console);
Result<int> inspect_command(const Arguments& arguments, const Catalog& catalog, Console& console);
Result<int> doctor_command(const Arguments& arguments, const Catalog& catalog, Console& console);
Result<int> verify_command(const Arguments& arguments, const Catalog& catalog, Console& console);

}  // namespace tensorup
