#pragma once

#include "base/platform.h"
#include "project/codebase.h"

namespace tensorup {

/// What a project needs, whichever TensorFlow it gets.
struct ProjectNeeds {
    /// Its manifests without what cannot be installed here, and with the packages of its imports.
    Project project;
    /// Packages that only its tests and tools import.
    NameSet expendable;
    /// What follows from names in its code, each with the first such name.
    std::vector<std::pair<Requirement, std::string>> of_names;
    /// The Pythons that its code can run on, and where that shows.
    Range python;
    std::optional<Origin> python_origin;
    /// It imports `keras`, and not only `tensorflow.keras`.
    bool imports_keras = false;
    /// Where it asks for Keras 2 beside a TensorFlow that has Keras 3.
    std::optional<Origin> legacy_keras;
    std::vector<Text> reasons;

    /// All that it says of this package's version, with the first place that says anything. "tensorflow" stands for
    /// each of that one's names.
    std::optional<Requirement> pin_of(const std::string& package) const;
    bool names(const std::string& package) const;
};

ProjectNeeds needs_of(const Codebase& codebase, Os os, const ProjectKnowledge& known);

/// The package stays required, in any version.
void forget_version_of(const std::string& package, Project& project);

/// The first few, and how many more there are.
Text list_briefly(const Strings& items);

}  // namespace tensorup
