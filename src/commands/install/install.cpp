#include "commands/install/install.h"

#include "os/system.h"

namespace tensorup {

Result<InstallResult> install_or_build(InstallOptions options, const Catalog& catalog, Progress& progress,
                                       const InstallDialogue& dialogue) {
    InstallResult result{install(options, catalog, progress, dialogue.ask_to_install)};
    auto& done = result.installation;
    if (done.plan.route != Route::source || has_error(done.findings)) {
        result.findings = done.findings;
        append(result.findings, done.plan.findings);
        sort_by_severity(result.findings);
        return result;
    }
    auto wanted = dialogue.build_options();
    TRY(wanted);
    wanted->request = done.request;
    wanted->request.device = done.plan.gpu ? Device::gpu : Device::cpu;
    wanted->reference = wanted->checkout.empty() ? done.plan.tensorflow->text() : "";
    wanted->out = (wanted->work.empty() ? cache_folder() / "build" : absolute_path(wanted->work)) / "wheels";
    wanted->caller_verifies = true;
    const auto& built = result.build.emplace(build(*wanted, catalog, progress, dialogue.announce_build(done, *wanted)));
    result.findings = findings_of(built);
    done.steps = built.steps;
    if (!built.wheel.empty() && !has_error(result.findings)) {
        dialogue.show_build(built);
        options.plan = plan_for_built_wheel(built.setup.plan, built.wheel, catalog);
        done = install(options, catalog, progress, [](const Installation&) { return Result<>(); });
        append(result.findings, done.findings);
        sort_by_severity(result.findings);
    }
    return result;
}

}  // namespace tensorup
