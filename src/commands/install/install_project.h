#pragma once

#include "commands/install/install.h"
#include "project/codebase.h"

namespace tensorup {

struct ProjectOptions {
    Codebase codebase;
    std::optional<Date> as_of;
    /// The user's own command, which has to end with status 0.
    std::string check;
};

/// Searches for an environment in which the project works, and installs it. It asks once, with the first plan.
Result<InstallResult> install_project(InstallOptions options, const ProjectOptions& project,
                                      const ProjectKnowledge& known, const Catalog& catalog, Progress& progress,
                                      const InstallDialogue& dialogue);

/// The text of a pylock.toml for an environment that was just installed.
Result<std::string> lock_environment(const Installation& done, const InstallOptions& options, const Catalog& catalog,
                                     Progress& progress);

}  // namespace tensorup
