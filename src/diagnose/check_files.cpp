#include "diagnose/checks.h"
#include "messages/doctor.h"

namespace tensorup {
namespace {

std::optional<Finding> mixed_packages(const CheckContext& context) {
    const auto& [names, stray, lost] = context.snapshot.files;
    if (names.empty() && stray) {
        return warning(Cause::broken_install, msg::doctor::stray_alone({.path = *stray}))
            .with_fix(msg::doctor::delete_stray());
    }
    if (names.empty()) {
        return std::nullopt;
    }
    // Mostly the later one covers the earlier, and works until either is removed.
    const auto finding = warning(Cause::broken_install, msg::doctor::mixed({.packages = join(names, ", ")}))
                             .with_fix(context.reinstall_fix());

    return stray ? finding.as(Severity::error).with_evidence(msg::doctor::stray_kernel({.path = *stray})) : finding;
}

}  // namespace

Findings check_files(const CheckContext& context) {
    const auto& own = *context.snapshot.tensorflow;
    Findings findings;
    append(findings, mixed_packages(context));
    if (const auto& lost = context.snapshot.files.lost; !lost.empty()) {
        // People cut what they do not use out of an image, to make it smaller.
        const auto what = msg::doctor::files_lost({.count = lost.size(), .package = own.name, .version = own.version});
        auto finding = lost[0].stops_import
                           ? error(Cause::broken_install, what)
                           : warning(Cause::broken_install, msg::doctor::lost_may_matter({.what = what}));
        for (size_t i = 0; i < std::min<size_t>(lost.size(), 3); ++i) {
            finding = finding.with_evidence(lost[i].is_empty ? msg::doctor::file_empty({.path = lost[i].path})
                                                             : msg::doctor::file_missing({.path = lost[i].path}));
        }
        findings.push_back(finding.with_fix(context.reinstall_fix()));
    }
    return findings;
}

}  // namespace tensorup
