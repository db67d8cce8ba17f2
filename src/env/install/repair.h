#pragma once

#include "diagnose/diagnosis.h"
#include "plan/plan.h"

namespace tensorup {

/// Adds the repair to the plan of an install; or, where only other packages are at fault, puts it in the plan's place.
void adapt_to_repair(const Repair& repair, const Environment& environment, const Catalog& catalog, Request& request,
                     Plan& plan);

}  // namespace tensorup
