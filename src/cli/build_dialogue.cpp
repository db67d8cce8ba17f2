#include "cli/build_dialogue.h"

#include "messages/build.h"
#include "messages/report.h"
#include "report/build_report.h"

namespace tensorup {

Result<> BuildDialogue::ask(const Build& proposed, const Findings& more) {
    shown_ = findings_of(proposed);
    append(*shown_, more);
    console_.show(build_proposal(options_, proposed, console_.text) + console_.text.findings(*shown_));
    if (yes_) {
        return {};
    }
    return console_.confirm(msg::build::question());
}

std::string BuildDialogue::conclusion(const Build& done) const {
    const auto& text = console_.text;
    const auto& plan = done.setup.plan;
    auto findings = findings_of(done);
    if (shown_) {
        std::erase_if(findings, [&](const Finding& finding) {
            return std::any_of(shown_->begin(), shown_->end(),
                               [&](const Finding& f) { return f.summary == finding.summary; });
        });
        return build_outcome(options_, done, text) + text.findings(findings);
    }
    if (!plan.build) {
        return (plan.findings.empty() ? "" : text.line(msg::report::no_plan())) + text.findings(findings);
    }
    return build_proposal(options_, done, text) + (options_.dry_run ? text.steps(done.steps, plan.os) : "") +
           text.findings(findings) +
           (options_.check_only && !has_error(findings) ? text.line(msg::build::ready()) : "");
}

}  // namespace tensorup
