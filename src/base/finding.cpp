#include "base/finding.h"

#include <algorithm>

namespace tensorup {

std::string_view severity_name(Severity severity) {
    if (severity == Severity::error) {
        return "error";
    }
    return severity == Severity::warning ? "warning" : "note";
}

Finding Finding::with_evidence(Text text, std::optional<int> line) const {
    Finding result = *this;
    result.evidence.push_back({std::move(text), line});
    return result;
}

Finding Finding::with_fix(Text text) const {
    Finding result = *this;
    result.fix.push_back(std::move(text));
    return result;
}

Finding Finding::as(Severity other) const {
    Finding result = *this;
    result.severity = other;
    return result;
}

Finding error(Cause cause, Text summary) {
    return {cause, Severity::error, std::move(summary)};
}

Finding warning(Cause cause, Text summary) {
    return {cause, Severity::warning, std::move(summary)};
}

Finding note(Cause cause, Text summary) {
    return {cause, Severity::note, std::move(summary)};
}

bool has_error(const Findings& findings) {
    return std::any_of(findings.begin(), findings.end(), [](const auto& f) { return f.severity == Severity::error; });
}

bool has_cause(const Findings& findings, Cause cause) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& f) { return f.cause == cause; });
}

void sort_by_severity(Findings& findings) {
    std::stable_sort(findings.begin(), findings.end(),
                     [](const Finding& a, const Finding& b) { return a.severity < b.severity; });
}

}  // namespace tensorup
