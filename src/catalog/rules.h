#pragma once

#include "base/range.h"
#include "base/strings.h"
#include "catalog/condition.h"
#include "catalog/data_files.h"

// The log rules of data/rules. docs/rules.md explains every field.

namespace tensorup {

/// Where a finding stands among those of one log, the first first.
enum class Rank { root, specific, general, vague, unknown, closing, aside, note };

/// Words with {parameters}, told only when each parameter has a value and the conditions hold.
struct Sentence {
    Conditions when;
    Text words;
};

struct Advice {
    Cause cause = Cause::unknown;
    Sentence message;
    std::vector<Sentence> details;
    std::vector<Sentence> fix;
};

struct Rule {
    std::string id;
    std::string file;
    std::string stage;
    Rank rank = Rank::specific;
    Severity severity = Severity::error;

    Strings patterns;
    std::string except;
    std::string after;
    Conditions when;
    Strings follows;
    std::string gather;
    size_t more = 0;
    bool latest = false;

    /// With candidates, its cause is that of the first.
    Advice advice;
    std::vector<Advice> candidates;

    Strings examples;
    Strings counter_examples;
};

/// Something that a log shows in passing, such as its Python, and that rules may ask for.
struct Clue {
    std::string name;
    Strings patterns;
    /// The stages whose earlier errors this line shows to be overcome.
    Strings ends;
};

/// A kind of line, such as a warning, that rules may ask for as they do for a capture.
struct Mark {
    std::string name;
    std::string pattern;
};

/// The CUDA toolkits that have a library under this version.
struct CudaLibrary {
    Strings names;
    std::string version;
    Range cuda;
};

struct Rules {
    /// Reads the files under rules/. Fails with bad-input, naming the file, line and key.
    static Result<Rules> load(const FileTable& files);

    std::vector<Rule> rules;
    std::vector<Clue> clues;
    std::vector<Mark> marks;
    std::vector<CudaLibrary> cuda_libraries;
};

/// Whether Rules::load reads the data file of this name.
bool is_rule_file(std::string_view name);

}  // namespace tensorup
