#pragma once

#include "catalog/catalog.h"
#include "env/record.h"
#include "machine/machine.h"
#include "plan/request.h"

namespace tensorup {

/// How bad it is if no GPU computes; nothing where none is to be tried. Unless `asked` says, the install's record does.
std::optional<Severity> gpu_expectation(Device asked, const std::optional<Record>& record, const Machine& machine);

/// For a CUDA build that ran, printed `output`, and listed no GPU.
Finding why_gpu_unused(std::string_view output, const Environment& environment, const Machine& machine,
                       const Catalog& catalog);

}  // namespace tensorup
