#pragma once

#include "env/verify/verify.h"
#include "plan/project_search.h"

namespace tensorup {

struct ProofOptions {
    /// The keywords and other guesses that the index of names says this release lacks. They cannot be looked up.
    std::vector<VersionedUse> known_missing;
    /// Modules to import besides the project's.
    Strings more_modules;
    std::string check;
    std::optional<std::chrono::seconds> time_limit;
};

struct ProjectVerdict {
    ProjectProof proof;
    /// An error where most of the main code cannot run, or the user's command fails. Otherwise warnings.
    Findings findings;
    /// Those that another try should cure, the worst first.
    std::vector<ProjectFault> faults;
};

/// Imports each outside module of the project and looks up its names, in a child that cannot see the project. Only the
/// user's command runs anything of the project's.
ProjectVerdict prove_project(const Codebase& codebase, const Environment& environment, const ProofOptions& options,
                             const ProjectKnowledge& known, const Catalog& catalog, Progress& progress);

}  // namespace tensorup
