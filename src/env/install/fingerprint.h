#pragma once

#include "plan/plan.h"

namespace tensorup {

/// A hash of all that is asked of the installers, by which a later run sees that it has nothing to do.
std::string fingerprint(const Plan& plan, const Request& request, const Catalog& catalog);

}  // namespace tensorup
