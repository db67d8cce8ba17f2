#pragma once

#include "cli/arguments.h"
#include "cli/options.h"
#include "commands/install/install_project.h"

namespace tensorup {

/// After declare_request.
void declare_project(Options& options, Arguments& arguments);

/// Whether the arguments ask for more than a TensorFlow and one manifest.
bool names_project(const Arguments& arguments);

/// Fails with bad-input.
Result<ProjectOptions> read_project_options(const Arguments& arguments, const ProjectKnowledge& known);

}  // namespace tensorup
