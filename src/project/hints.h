#pragma once

#include "project/codebase.h"

// Versions and packages that a project names outside its manifests.

namespace tensorup {

/// Those that it says it was made with. A lower bound says nothing of that.
std::vector<Hint> hints_in_readme(std::string_view text, const std::string& file);

/// The version of Keras that wrote these bytes, which are the start of a saved model.
std::optional<Hint> hint_in_model(std::string_view bytes, const std::string& file);

/// From "3.6.6" or "1.x". Nothing if that is no version.
std::optional<Hint> make_hint(const std::string& package, std::string_view version, Hint::Source source, Origin origin);

struct DockerImage {
    std::vector<Hint> hints;
    std::vector<Requirement> requirements;
};
DockerImage read_dockerfile(std::string_view text, const std::string& file);

/// What `pip install` is given in a line of shell. Nothing from a command that names its own index.
std::vector<Requirement> pip_installs_in(std::string_view line, const Origin& origin);

}  // namespace tensorup
