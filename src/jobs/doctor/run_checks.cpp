#include "jobs/doctor/run_checks.h"

#include "jobs/failure.h"
#include "jobs/install/recovery.h"
#include "jobs/scripts.h"
#include "jobs/verify/try_import.h"
#include "os/system.h"

namespace tensorup {
namespace {

bool may_import(const Examined& examined) {
    const auto& [subject, diagnosis] = examined;
    const auto stops_import = [](const Diagnosis::Item& item) {
        return item.name != "gpu" && item.findings && has_error(*item.findings);
    };
    return subject.tensorflow && subject.os == host_os() && subject.environment.python() &&
           std::none_of(diagnosis.checklist.begin(), diagnosis.checklist.end(), stops_import);
}

/// Those that --fix could take back to their proven versions.
Strings newer_packages(const Subject& subject, const Catalog& catalog) {
    const auto kind = subject.environment.kind;
    if ((kind != Environment::Kind::venv && kind != Environment::Kind::conda) || !subject.python_version) {
        return {};
    }
    const auto& tensorflow = *subject.tensorflow;
    const auto proven =
        proven_versions({tensorflow.version, subject.os, tensorflow.is_from_conda(), *subject.python_version}, catalog);
    return newer_than_proven(read_package_set(subject.environment.layout(), *subject.python_version), proven.versions);
}

void record_failure(Finding finding, const Strings& suspects, Examined& examined) {
    if (!suspects.empty()) {
        examined.diagnosis.repair.suspects = suspects;
        finding.evidence.push_back({say("doctor.newer-than-proven", {{"packages", join(suspects, ", ")}})});
        const auto command = "tensorup doctor --fix " + env_option(examined.subject.environment);
        finding.fix.insert(finding.fix.begin(),
                           say("doctor.fix", {{"command", command}, {"does", say("doctor.tries-proven")}}));
    }
    examined.diagnosis.item("import").findings = {finding};
}

ImportOptions::CurrentFolder role_of_current_folder(const Subject& subject) {
    const auto is_here = [](const fs::path& folder) { return path_identity(folder) == path_identity("."); };
    if (std::any_of(subject.import_path.begin(), subject.import_path.end(), is_here)) {
        return ImportOptions::CurrentFolder::searched;
    }
    return subject.state.searches_current_folder ? ImportOptions::CurrentFolder::hides
                                                 : ImportOptions::CurrentFolder::ignored;
}

}  // namespace

void check_import(Examined& examined, const std::optional<std::chrono::seconds>& time_limit, const Catalog& catalog) {
    if (!may_import(examined)) {
        return;
    }
    const auto& subject = examined.subject;
    auto& findings = examined.diagnosis.item("import").findings.emplace();
    auto [outcome, hiding] = try_import(
        subject.environment, {.time_limit = time_limit, .current_folder = role_of_current_folder(subject)}, catalog);
    if (!outcome.ok() && !hiding.empty()) {
        outcome = try_import(subject.environment, {.time_limit = time_limit}, catalog).outcome;
        for (const auto& module : outcome.ok() ? hiding : Strings()) {
            const Text path = to_utf8(module_in(absolute_path("."), module));
            findings.push_back(
                error(cause::shadowed_import, say("doctor.shadowed", {{"path", path}, {"module", module}}))
                    .with_fix(say("doctor.rename-file")));
        }
    }
    if (!outcome.ok()) {
        const Verification failed{
            .findings = {explain_failure(outcome, say("verify.importing"), During::import, catalog)}};
        record_failure(failed.findings[0], may_be_package_fault(failed) ? newer_packages(subject, catalog) : Strings(),
                       examined);
    }
}

void check_newer_packages(Examined& examined, const std::optional<std::chrono::seconds>& time_limit,
                          const Catalog& catalog, Progress& progress) {
    if (!may_import(examined) || !examined.diagnosis.repair.is_empty()) {
        return;
    }
    const auto suspects = newer_packages(examined.subject, catalog);
    if (suspects.empty()) {
        return;
    }
    const auto verification =
        verify(examined.subject.environment, {Device::cpu, time_limit}, Machine(), catalog, progress);
    if (may_be_package_fault(verification)) {
        record_failure(verification.findings.front(), suspects, examined);
    }
}

}  // namespace tensorup
