#pragma once

#include "catalog/catalog.h"
#include "inspection/inspection.h"
#include "machine/machine.h"

namespace tensorup {

/// Whether it fits the machine, with the inspection's own findings, errors first. What the core lacks is an error, and
/// what only a part lacks a warning. Whether the libraries that it names are installed is left to doctor.
Findings judge_inspection(const Inspection& inspection, const Machine& machine, const Catalog& catalog);

}  // namespace tensorup
