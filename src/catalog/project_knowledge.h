#pragma once

#include <set>

#include "base/date.h"
#include "base/range.h"
#include "catalog/data_files.h"
#include "catalog/name_index.h"

namespace tensorup {

using NameSet = std::set<std::string, std::less<>>;
using NameTable = std::map<std::string, std::string, std::less<>>;

/// data/projects, which only a command that reads a project's code needs. The head of each file explains its keys.
struct ProjectKnowledge {
    /// `files` must outlive the result. Fails with bad-input, naming the file, line and key.
    static Result<ProjectKnowledge> load(const FileTable& files);

    /// The package that gives this dotted name; empty if that is not known.
    std::string package_of(std::string_view name) const;

    bool is_standard(std::string_view module) const;
    bool is_of_one_system(std::string_view package) const;

    /// The requirements that follow from using this dotted name.
    Strings needs_of(std::string_view name) const;

    /// From the first of these versions until a later one came out; open at its end if none has. "python" has dates
    /// too.
    std::optional<Period> period_of(const std::string& package, const Range& versions) const;

    /// The highest version in the range that was out on this day.
    std::optional<Version> newest_on(const std::string& package, const Range& versions, Date day) const;

    /// Where an open period ends.
    static constexpr Date far_future{50000};

    // imports.toml
    NameTable packages;
    NameSet known_packages;
    NameSet standard_library;
    NameSet python_2_library;
    NameSet compiled;
    NameSet large;
    NameSet used_indirectly;
    NameSet of_one_system;
    NameTable other_spellings;
    NameTable alternatives;
    NameTable headless;

    // needs.toml
    std::map<std::string, Strings, std::less<>> needs;
    Version own_keras;
    Version keras_3;
    Date build_tools;

    // dates.toml
    std::map<std::string, std::map<Version, Date>> dates;
    /// Of the last version that it lists.
    Date last_day;

    NameIndex names;
};

}  // namespace tensorup
