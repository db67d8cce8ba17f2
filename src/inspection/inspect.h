#pragma once

#include "catalog/catalog.h"
#include "inspection/inspection.h"

namespace tensorup {

/// What a package needs, from its files alone. Fails with bad-input when it is one file that cannot be read; in a wheel
/// or folder such a file is a finding.
Result<Inspection> inspect(const Package& package, const Catalog& catalog);

}  // namespace tensorup
