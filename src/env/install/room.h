#pragma once

#include "plan/plan.h"

namespace tensorup {

/// Warns where the disk, or Windows' limit on paths, may be too small for the plan's environment at `root`.
Findings check_room(const Plan& plan, const fs::path& root, const Machine& here);

}  // namespace tensorup
