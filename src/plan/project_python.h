#pragma once

#include "plan/project_needs.h"

namespace tensorup {

/// Sets `python` and `python_origin` from the syntax of the main files, and from the standard names that they use.
void choose_python_of_code(const Codebase& codebase, const ProjectKnowledge& known, ProjectNeeds& needs);

}  // namespace tensorup
