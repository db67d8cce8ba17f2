#pragma once

#include "plan/eras.h"
#include "plan/plan.h"

namespace tensorup {

/// That of the best era, with a warning for each of the first few names that even this one lacks.
Request first_request(const Eras& eras, const ProjectKnowledge& known);

/// Says what an install goes on to if the plan cannot be met.
void add_later_eras(const Eras& eras, Plan& plan);

/// The requirements as text, each companion held to the versions that go with this TensorFlow.
Strings requirements_beside(const Version& tensorflow, const std::vector<Requirement>& named, const Catalog& catalog,
                            const ProjectKnowledge& known);

}  // namespace tensorup
