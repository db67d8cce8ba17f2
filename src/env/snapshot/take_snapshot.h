#pragma once

#include "diagnose/diagnosis.h"
#include "env/snapshot/python_environment.h"

namespace tensorup {

/// Reads all that `diagnose` will ask about for this machine, without running TensorFlow.
EnvironmentSnapshot take_snapshot(const PythonEnvironment& env, const Machine& machine, const DiagnoseOptions& options,
                                  const Catalog& catalog);

}  // namespace tensorup
