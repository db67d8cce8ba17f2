#include "env/install/merge_findings.h"

#include "base/strings.h"

namespace tensorup {

Findings with_causes(const Findings& from_files, const Findings& verification) {
    auto findings = from_files;
    std::erase_if(findings,
                  [](const Finding& f) { return f.severity != Severity::error || f.cause == Cause::shadowed_import; });
    const auto known = static_cast<long>(findings.size());
    for (const auto& finding : verification) {
        const auto end = findings.begin() + known;
        const auto same =
            std::find_if(findings.begin(), end, [&](const Finding& f) { return f.cause == finding.cause; });
        if (same == end) {
            findings.push_back(finding);
        } else {
            same->evidence.push_back({finding.summary});
            append(same->evidence, finding.evidence);
            if (same->fix.empty()) {
                append(same->fix, finding.fix);
            }
        }
    }
    return findings;
}

Findings remarks(const Findings& from_files, const Findings& of_plan, bool verified) {
    Findings findings;
    for (const auto& finding : from_files) {
        const bool told = std::any_of(of_plan.begin(), of_plan.end(), [&](const Finding& f) {
            return f.cause == finding.cause && f.severity != Severity::note;
        });
        const bool refuted = verified && finding.severity == Severity::error && finding.cause != Cause::shadowed_import;
        if (!told && !refuted && finding.severity != Severity::note) {
            findings.push_back(finding.as(Severity::warning));
        }
    }
    return findings;
}

}  // namespace tensorup
