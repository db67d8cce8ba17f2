#pragma once

#include "diagnose/diagnosis.h"
#include "jobs/install/install.h"

namespace tensorup {

struct Examined {
    Subject subject;
    Diagnosis diagnosis;
};

/// Reads an environment and judges it, by `machine` or else by this computer. Where tensorup installed it, a GPU is
/// expected as it was planned. Fails when the folder is no environment, or is being changed.
Result<Examined> examine(const Environment& environment, const std::optional<Machine>& machine, DiagnoseOptions options,
                         const Catalog& catalog);

/// The install that carries out the diagnosis' repair, keeping the version of TensorFlow.
InstallOptions repair_options(const Examined& examined, const std::optional<Machine>& machine);

/// Adds the repair to the plan of that install; or, where only other packages are at fault, puts it in the plan's
/// place.
void adapt_to_repair(const Repair& repair, const Environment& environment, const Catalog& catalog, Request& request,
                     Plan& plan);

}  // namespace tensorup
