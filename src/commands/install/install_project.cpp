#include "commands/install/install_project.h"

#include "commands/install/attempts.h"
#include "env/install/target.h"
#include "machine/probe.h"
#include "messages/search.h"
#include "plan/project_plan.h"

namespace tensorup {
namespace {

/// The TensorFlow to keep, where the user only names packages for an environment that has one.
std::optional<Version> tensorflow_to_keep(const Request& request, const ProjectOptions& project) {
    const auto& codebase = project.codebase;
    const auto is_other = [](const Requirement& r) { return !is_tensorflow(r.name); };
    if (!request.existing || !request.tensorflow.is_any() || !request.wheel.empty() || project.as_of ||
        codebase.named.empty() || !codebase.files.empty() || !codebase.manifest.requirements.empty() ||
        !std::all_of(codebase.named.begin(), codebase.named.end(), is_other)) {
        return std::nullopt;
    }
    for (const auto& [name, version] : request.existing->packages) {
        if (is_tensorflow(name)) {
            return Version::parse(version);
        }
    }
    return std::nullopt;
}

Result<InstallResult> add_packages(InstallOptions options, const Version& tensorflow, const ProjectOptions& project,
                                   const ProjectKnowledge& known, const Catalog& catalog, Progress& progress,
                                   const InstallDialogue& dialogue) {
    options.request.tensorflow = Range::exactly(tensorflow);
    options.request.choice = ProjectChoice{.wheels_only = {known.compiled.begin(), known.compiled.end()}};
    options.repair =
        Repair{.pip = requirements_beside(tensorflow, project.codebase.named, catalog, known), .is_addition = true};
    options.judge = [&](const Plan&, Verification& verification) {
        if (!has_error(verification.findings)) {
            const auto environment = Environment::at(absolute_path(options.environment));
            const ProofOptions proof{
                {}, modules_of_named(project.codebase, environment.layout(), known), project.check, options.time_limit};
            const auto verdict = prove_project(project.codebase, environment, proof, known, catalog, progress);
            verification.project = verdict.proof;
            append(verification.findings, verdict.findings);
        }
        return Verdict::keep;
    };
    return install_or_build(options, catalog, progress, dialogue);
}

}  // namespace

Result<InstallResult> install_project(InstallOptions options, const ProjectOptions& project,
                                      const ProjectKnowledge& known, const Catalog& catalog, Progress& progress,
                                      const InstallDialogue& dialogue) {
    const auto root = absolute_path(options.environment);
    Findings findings;
    if (!options.dry_run && Transaction::is_unfinished(root)) {
        const auto undone = undo_killed_run(root, progress, dialogue.ask_to_install);
        TRY(undone);
        findings = *undone;
    }
    auto bound = options.request;
    if (!Transaction::is_unfinished(root)) {
        TRY(bind_to_environment(bound, Environment::at(root)));
    }
    if (const auto tensorflow = tensorflow_to_keep(bound, project)) {
        return add_packages(options, *tensorflow, project, known, catalog, progress, dialogue);
    }
    const auto here = probe_machine(catalog).machine;
    const Eras eras(bound, project.as_of, project.codebase, options.machine ? *options.machine : here, catalog, known);
    if (eras.wrong_environment()) {
        return fail(*eras.wrong_environment());
    }
    options.request = first_request(eras, known);
    options.request.existing.reset();
    auto preview = options;
    preview.dry_run = true;
    auto proposed = install(preview, catalog, progress, dialogue.ask_to_install);
    allow_driver_later(proposed.plan, options.verify, {});
    if (options.dry_run || proposed.plan.route == Route::source || has_error(proposed.findings) ||
        has_error(proposed.plan.findings)) {
        return install_or_build(options, catalog, progress, dialogue);
    }
    add_later_eras(eras, proposed.plan);
    TRY(dialogue.ask_to_install(proposed));

    InstallResult result{Attempts(options, project, eras, known, here, catalog, progress).run()};
    auto& done = result.installation;
    append(done.findings, findings);
    if (done.installed && project.codebase.is_uv_project &&
        path_identity(root) == path_identity(to_path(project.codebase.folder) / ".venv")) {
        done.findings.push_back(
            note(Cause::harmless, msg::search::uv_project()).with_fix(msg::search::uv_project_fix()));
    }
    result.findings = done.findings;
    append(result.findings, done.plan.findings);
    // The user has seen the first plan's findings, and has yet to see what the search gave up.
    for (const auto& finding : done.plan.findings) {
        const auto is_same = [&](const Finding& shown) { return shown.summary == finding.summary; };
        if (finding.cause != Cause::python_version &&
            std::none_of(proposed.plan.findings.begin(), proposed.plan.findings.end(), is_same)) {
            done.findings.push_back(finding);
        }
    }
    sort_by_severity(done.findings);
    sort_by_severity(result.findings);
    return result;
}

Result<std::string> lock_environment(const Installation& done, const InstallOptions& options, const Catalog& catalog,
                                     Progress& progress) {
    const auto here = probe_machine(catalog).machine;
    auto asked = options;
    asked.request = done.request;
    return Resolver(done.layout, installer_options(asked, here), here, catalog, progress).lock(done.plan);
}

}  // namespace tensorup
