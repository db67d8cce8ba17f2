#pragma once

#include "plan/plan.h"
#include "python/layout.h"
#include "runner/step.h"

namespace tensorup {

/// How the installers are to be called.
struct Installers {
    /// Otherwise pip does the work.
    bool use_uv = true;
    Handover uv;
    Handover pip;
    Variables micromamba;
};

/// Whether the plan makes a conda environment when it has to make one.
bool makes_conda_environment(const Plan& plan);

/// The steps that carry out a wheel or conda plan in the environment at `root`; none for other routes. Commands call
/// uv and micromamba by their bare names.
Steps install_steps(const Plan& plan, const std::string& root, const std::optional<ExistingEnvironment>& existing,
                    const Installers& installers, const Catalog& catalog);

/// The name under which --jupyter registers the environment's kernel.
inline constexpr const char* kernel_name = "tensorflow";

}  // namespace tensorup
