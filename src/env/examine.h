#pragma once

#include "diagnose/diagnosis.h"
#include "env/snapshot/python_environment.h"

namespace tensorup {

struct Examined {
    EnvironmentSnapshot snapshot;
    Diagnosis diagnosis;
};

/// Reads an environment and judges it, by `machine` or else by this computer. Where tensorup installed it, a GPU is
/// expected as it was planned. Fails when the folder is no environment, or is being changed.
Result<Examined> examine(const Environment& environment, const std::optional<Machine>& machine, DiagnoseOptions options,
                         const Catalog& catalog);

Examined examine(const PythonEnvironment& env, const Machine& machine, const DiagnoseOptions& options,
                 const Catalog& catalog);

}  // namespace tensorup
