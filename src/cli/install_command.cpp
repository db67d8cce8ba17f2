#include <nlohmann/json.hpp>

#include "cli/build_dialogue.h"
#include "cli/commands.h"
#include "cli/request_arguments.h"
#include "cli/undo_dialogue.h"
#include "jobs/fetch/bazel_program.h"
#include "jobs/install/target.h"
#include "os/system.h"
#include "report/build_report.h"

namespace tensorup {
namespace {

Result<> ask_to_install(const Installation& proposed, const Arguments& arguments, const Console& console) {
    if (proposed.plan.route == Route::none) {
        return ask_to_undo(proposed, arguments, console);
    }
    console.show(leftover_text(proposed, console.text) + console.text.plan(proposed.plan));
    const Text root = proposed.layout.root;
    if (proposed.steps.empty()) {
        return arguments.yes ? Result<>() : console.confirm(say("cli.run-question", {{"env", root}}));
    }
    if (arguments.yes) {
        console.show(console.text.line(say("cli.installing", {{"env", root}})));
        return {};
    }
    return console.confirm(say("cli.question", {{"env", root}}));
}

std::string outcome_text(const Installation& done, const Arguments& arguments, bool plan_shown,
                         const TextReport& text) {
    const Text root = done.layout.root;
    const bool has_plan = done.plan.route != Route::none || !done.plan.findings.empty();
    const bool current = has_plan && done.steps.empty() &&
                         (done.installed || (arguments.dry_run && !has_error(done.findings) && done.plan.tensorflow));
    std::string lines;
    if (current && !arguments.dry_run) {
        auto warnings = done.plan.findings;
        std::erase_if(warnings, [](const Finding& finding) { return finding.severity == Severity::note; });
        lines = text.findings(warnings);
    } else if (has_plan && !plan_shown) {
        lines = text.plan(done.plan);
    }
    lines += arguments.dry_run ? leftover_text(done, text) + text.steps(done.steps, done.layout.os) : "";
    lines += current ? text.line(say("cli.unchanged", {{"env", root}, {"version", *done.plan.tensorflow}})) : "";
    lines += done.verification ? text.verification(*done.verification) : "";
    lines += done.installed && !done.verification ? text.line(say("cli.not-verified", {{"env", root}})) : "";
    lines += text.findings(done.findings);
    return lines + (done.installed && !has_error(done.findings) ? text.next_steps(done) : "");
}

void declare_install(Options& options, Arguments& arguments) {
    declare_request(options, arguments);
    declare_verification(options, arguments);
    options.text("--wheel", arguments.wheel, "FILE", say("help.install-wheel"));
    options.text("--index-url", arguments.index_url, "URL", say("help.install-index"));
    options.flag("--offline", arguments.network.offline, say("help.install-offline"));
    declare_build_inputs(options, arguments);
    options.flag("--jupyter", arguments.jupyter, say("help.install-jupyter"));
    options.flag("--no-verify", arguments.no_verify, say("help.install-no-verify"));
    options.flag("--dry-run", arguments.dry_run, say("help.install-dry-run"));
    options.flag("-y,--yes", arguments.yes, say("help.yes"));
    options.flag("-v,--verbose", arguments.verbose, say("help.install-verbose"));
}

/// Builds the wheel that `planned` asks for, and installs it. One question serves for both.
Result<int> install_from_source(Installation planned, InstallOptions options, const Arguments& arguments,
                                const Catalog& catalog, Console& console) {
    auto wanted = read_build_options(arguments);
    TRY(wanted);
    wanted->request = planned.request;
    wanted->request.device = planned.plan.gpu ? Device::gpu : Device::cpu;
    wanted->checkout = arguments.fetch.checkout.empty() ? fs::path() : wanted->checkout;
    wanted->reference = wanted->checkout.empty() ? planned.plan.tensorflow->text() : "";
    wanted->out = (wanted->work.empty() ? cache_folder() / "build" : absolute_path(wanted->work)) / "wheels";
    wanted->leaves_proof_to_caller = true;
    BuildDialogue dialogue(*wanted, arguments.yes, console);
    for (const auto& reason : planned.plan.reasons) {
        console.show(console.text.line(reason));
    }
    console.show(console.text.line(say("cli.then-install", {{"env", planned.layout.root}})));
    const auto built = build(*wanted, catalog, console, [&](const Build& proposed) { return dialogue.ask(proposed); });
    auto findings = findings_of(built);
    auto text = dialogue.conclusion(built);
    planned.steps = built.steps;
    if (!built.wheel.empty() && !has_error(findings)) {
        console.show(std::exchange(text, ""));
        options.plan = plan_for_built_wheel(built.setup.plan, built.wheel, catalog);
        planned = install(options, catalog, console, [](const Installation&) { return Result<>(); });
        text = outcome_text(planned, arguments, true, console.text);
        append(findings, planned.findings);
        sort_by_severity(findings);
        planned.plan = built.setup.plan;
    }
    return console.finish(text, console.json.installation(planned, findings, build_json(built)), findings);
}

Result<int> run_install(const Arguments& arguments, const Catalog& catalog, Console& console) {
    catch_interrupts();
    auto request = read_request(arguments);
    TRY(request);
    if (!arguments.fetch.checkout.empty()) {
        if (request->route.value_or(Route::source) != Route::source || !request->wheel.empty()) {
            return fail(cause::bad_input, say("build.other-route"));
        }
        const auto version = tensorflow_version_of(to_path(arguments.fetch.checkout));
        request->route = Route::source;
        request->tensorflow =
            version && request->tensorflow.is_any() ? Range::starting_with(version->series()) : request->tensorflow;
    }
    const auto machine = read_machine_argument(arguments);
    TRY(machine);
    const InstallOptions options{
        .request = *request,
        .environment = arguments.environment.empty() ? default_environment(false) : to_path(arguments.environment),
        .machine = *machine,
        .index_url = arguments.index_url,
        .offline = arguments.network.offline,
        .verify = !arguments.no_verify,
        .dry_run = arguments.dry_run,
        .time_limit = asked_time_limit(arguments)};

    bool plan_shown = false;
    const auto done = install(options, catalog, console, [&](const Installation& proposed) {
        plan_shown = proposed.plan.route != Route::none;
        return ask_to_install(proposed, arguments, console);
    });
    if (done.plan.route == Route::source && !has_error(done.findings)) {
        return install_from_source(done, options, arguments, catalog, console);
    }
    auto findings = done.findings;
    append(findings, done.plan.findings);
    sort_by_severity(findings);
    return console.finish(outcome_text(done, arguments, plan_shown, console.text),
                          console.json.installation(done, findings, {}), findings);
}

}  // namespace

Subcommand install_command() {
    return {"install", say("help.install"), declare_install, run_install};
}

}  // namespace tensorup
