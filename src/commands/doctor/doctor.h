#pragma once

#include "env/examine.h"
#include "env/install/install.h"

namespace tensorup {

struct DoctorOptions {
    Environment environment;
    /// The one to judge by, when that is not this one. TensorFlow is then not run.
    std::optional<Machine> machine;
    DiagnoseOptions diagnose;
    bool may_import = true;
    /// A repair is to follow.
    bool fix = false;
    std::optional<std::chrono::seconds> time_limit;
};

/// Examines the files. Where they show nothing that stops the import, it tries that too.
Result<Examined> doctor(const DoctorOptions& options, const Catalog& catalog, Progress& progress);

struct Repaired {
    Installation installation;
    /// As it is afterwards.
    Examined examined;
    Findings findings;
    /// Those of them that doctor had not told before.
    Findings news;
};

/// Carries out the diagnosis' repair, keeping the version of TensorFlow, and examines again.
Result<Repaired> repair(const Examined& before, const DoctorOptions& options, const Catalog& catalog,
                        Progress& progress, const Consent& consent);

}  // namespace tensorup
