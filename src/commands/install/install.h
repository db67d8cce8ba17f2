#pragma once

#include "env/install/install.h"
#include "source/build/build.h"

namespace tensorup {

/// Where an install that needs a source build turns to the user.
struct InstallDialogue {
    Consent ask_to_install;
    /// The user's own options for a build, which are read only when one is needed.
    std::function<Result<BuildOptions>()> build_options;
    /// One question serves for the build, and for installing its wheel into `planned`'s environment.
    std::function<BuildConsent(const Installation& planned, const BuildOptions& options)> announce_build;
    /// Called when there is a wheel, before it is installed.
    std::function<void(const Build& built)> show_build;
};

struct InstallResult {
    Installation installation;
    std::optional<Build> build;
    /// Those of the plan, the build and the install together.
    Findings findings;
};

/// Installs what the request leads to, and builds it first where nothing prebuilt fits.
Result<InstallResult> install_or_build(InstallOptions options, const Catalog& catalog, Progress& progress,
                                       const InstallDialogue& dialogue);

}  // namespace tensorup
