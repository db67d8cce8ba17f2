#pragma once

#include <optional>
#include <vector>

#include "base/cause.h"
#include "base/text.h"

namespace tensorup {

/// An error stops what the user asked for; a warning stops some programs; a note needs no action.
enum class Severity { error, warning, note };

std::string_view severity_name(Severity severity);

struct Evidence {
    Text text;
    std::optional<int> line;
};

/// One thing that tensorup has to say about a machine, a plan or a failure.
struct Finding {
    Cause cause = Cause::unknown;
    Severity severity = Severity::error;
    Text summary;
    std::vector<Evidence> evidence;
    std::vector<Text> fix;

    [[nodiscard]] Finding with_evidence(Text text, std::optional<int> line = std::nullopt) const;
    [[nodiscard]] Finding with_fix(Text text) const;
    [[nodiscard]] Finding as(Severity other) const;
};

using Findings = std::vector<Finding>;

Finding error(Cause cause, Text summary);
Finding warning(Cause cause, Text summary);
Finding note(Cause cause, Text summary);

bool has_error(const Findings& findings);
bool has_cause(const Findings& findings, Cause cause);

/// Errors, then warnings, then notes, each in the order they came.
void sort_by_severity(Findings& findings);

}  // namespace tensorup
