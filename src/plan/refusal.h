#pragma once

#include "base/range.h"
#include "base/strings.h"

namespace tensorup {

/// What uv said when it could not resolve or build. Each list has normalised names, in the order of mention.
struct Refusal {
    /// Whether anything in it was understood.
    bool is_known = false;
    /// The index has no such package.
    Strings not_found;
    /// No version that would do is on offer.
    Strings unavailable;
    /// None for this Python, or only as source.
    Strings wrong_python;
    Strings wrong_platform;
    /// Those of our own requirements and constraints that it quotes.
    Strings required;
    std::string failed_build;
    /// What a package asks of TensorFlow.
    std::optional<Range> tensorflow;
    /// The index gives no dates for a package that is in the way.
    bool lacks_dates = false;
};

Refusal read_refusal(std::string_view output);

/// What Python said when an import or a program failed.
struct PythonFailure {
    /// That which could not be found, with its dots.
    std::string missing_module;
    /// "module.name", where a module lacks a name.
    std::string missing_name;
    /// The top folder, in site-packages, of the innermost frame that is there.
    std::string innermost_package;
    bool lacks_desktop_library = false;
    /// It ended with an error that code for another version gives.
    bool is_wrong_call = false;
};

PythonFailure read_python_failure(std::string_view output);

}  // namespace tensorup
