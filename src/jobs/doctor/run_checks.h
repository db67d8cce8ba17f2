#pragma once

#include "jobs/doctor/doctor.h"

// doctor's checks that run TensorFlow. Each does nothing where the files show a fault that stops the import.

namespace tensorup {

/// Tries `import tensorflow`, and reads the failure.
void check_import(Examined& examined, const std::optional<std::chrono::seconds>& time_limit, const Catalog& catalog);

/// For --fix with nothing else to repair: verifies, if some packages are newer than their proven versions.
void check_newer_packages(Examined& examined, const std::optional<std::chrono::seconds>& time_limit,
                          const Catalog& catalog, Progress& progress);

}  // namespace tensorup
