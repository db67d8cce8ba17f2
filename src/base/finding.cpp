#include "base/finding.h"

#include <algorithm>

namespace tensorup {

std::string_view severity_name(Severity severity) {
    return severity == Severity::error ? "error" : (severity == Severity::warning ? "warning" : "note");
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

Finding error(std::string_view cause, Text summary) {
    return {std::string(cause), Severity::error, std::move(summary)};
}

Finding warning(std::string_view cause, Text summary) {
    return {std::string(cause), Severity::warning, std::move(summary)};
}

Finding note(std::string_view cause, Text summary) {
    return {std::string(cause), Severity::note, std::move(summary)};
}

bool has_error(const Findings& findings) {
    return std::any_of(findings.begin(), findings.end(), [](const auto& f) { return f.severity == Severity::error; });
}

void sort_by_severity(Findings& findings) {
    std::stable_sort(findings.begin(), findings.end(),
                     [](const Finding& a, const Finding& b) { return a.severity < b.severity; });
}

}  // namespace tensorup
