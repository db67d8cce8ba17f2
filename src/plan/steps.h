#pragma once

#include "plan/guards.h"

namespace tensorup {

/// How the installers are to be called.
struct Installers {
    /// Otherwise pip does the work.
    bool use_uv = true;
    InstallerArgs uv;
    InstallerArgs pip;
    Variables micromamba;
    Guards guards;
};

/// Whether the plan makes a conda environment when it has to make one.
bool makes_conda_environment(const Plan& plan);

/// The steps that carry out a wheel or conda plan in the environment at `root`; none for other routes. Commands call
/// uv and micromamba by their bare names.
Steps install_steps(const Plan& plan, const std::string& root, const std::optional<ExistingEnvironment>& existing,
                    const Installers& installers, const Catalog& catalog);

/// What to do about packages that are installed already. A reinstall takes nothing from a cache.
enum class Reinstall { no, yes };

/// Puts exactly these versions into an existing environment, and nothing that they need.
Steps exact_install_steps(const Plan& plan, const Layout& layout, const Strings& pins, Reinstall reinstall,
                          const Installers& installers, const Catalog& catalog);

/// The name under which --jupyter registers the environment's kernel.
inline constexpr const char* kernel_name = "tensorflow";

}  // namespace tensorup
