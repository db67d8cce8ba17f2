#pragma once

#include "plan/project_needs.h"

namespace tensorup {

/// The day of whose releases a project was written.
struct ProjectDate {
    Date day;
    /// It is recent enough for the newest releases.
    bool is_current = false;
    /// That of a version which it names, where `day` comes from a history and stands by itself.
    std::optional<Period> named;
    std::vector<Text> reasons;
};

/// From its history and the versions that it names, leaving aside its pin of TensorFlow and the names in its code.
ProjectDate date_project(const Codebase& codebase, const ProjectNeeds& needs, const ProjectKnowledge& known);

}  // namespace tensorup
