#pragma once

#include "plan/context.h"

namespace tensorup {

/// The catalog's limits for building a release, as far as the checkout and the product leave them in force.
BuildLimits build_limits(const Release& release, const PlanContext& context);

}  // namespace tensorup
