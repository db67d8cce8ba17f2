#pragma once

#include "plan/candidate.h"

namespace tensorup {

struct Search {
    std::optional<Candidate> chosen;
    /// Those that the policy would have preferred, in its order; all that were tried when none was chosen.
    Candidates passed_over;
    bool gpu = false;
    /// Why a GPU that was there, and not ruled out by the request, goes unused.
    std::optional<Finding> gpu_given_up;
};

/// The policy: a wheel, then conda-forge, then source; within a route the newest that works as the machine is; and a
/// GPU whenever one is usable.
Search search(const PlanContext& context);

/// What rules out all of these impossible candidates: the one cause that they share, else each of their causes.
Findings conflicts(const Candidates& candidates);

/// "The official wheels of 2.11.0 to 2.21.0: why", for each run of neighbours that have the same objection.
Findings merged_objections(const Candidates& candidates);

}  // namespace tensorup
