#pragma once

#include "diagnose/diagnosis.h"
#include "diagnose/tensorflow_build.h"

namespace tensorup {

/// What every check works from. Each adds to `repair` what would cure its findings.
struct Examination {
    const Subject& subject;
    const Machine& machine;
    const DiagnoseOptions& options;
    const Catalog& catalog;
    Repair& repair;
    TensorflowBuild build;

    /// A command for the user's shell.
    Text command(const Strings& arguments) const;

    /// `tensorup doctor --fix` for this environment, and what it would do.
    Text doctor_fix(const Text& does) const;

    /// The advice to put TensorFlow in again, which this notes as a repair where tensorup can do it.
    Text reinstall_fix() const;
};

/// Whether the interpreter runs, has TensorFlow, and is of the version that TensorFlow was built for.
Findings check_interpreter(const Examination& exam);

/// Files that `import` would take in place of TensorFlow's or its dependencies'.
Findings check_shadows(const Examination& exam);

/// Files of TensorFlow that are missing, cut short, or mixed with another's.
Findings check_files(const Examination& exam);

/// The other Python packages, by declared bounds and known conflicts.
Findings check_packages(const Examination& exam);

}  // namespace tensorup
