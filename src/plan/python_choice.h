#pragma once

#include "plan/candidate.h"

namespace tensorup {

/// Whether uv can make an environment for this Python and install into it.
bool uv_supports(const Version& python);

/// Sets `candidate.python`: the newest installed one that fits, else the newest that it supports. Where the request
/// leaves none, adds a mismatch. Only a Python that the user names may come from `untested`.
void choose_python(Candidate& candidate, const PlanContext& context, const Range& untested);

/// The link of the reason chain about Python, and a note on each installed one that the plan goes round.
void explain_python(const Candidate& candidate, const PlanContext& context, Plan& plan);

}  // namespace tensorup
