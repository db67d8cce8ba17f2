#include "cli/commands.h"
#include "cli/page_file.h"
#include "cli/request_arguments.h"
#include "cli/undo_dialogue.h"
#include "jobs/doctor/run_checks.h"
#include "machine/probe.h"
#include "report/doctor_report.h"
#include "report/page_markdown.h"
#include "report/privacy.h"

namespace tensorup {
namespace {

void declare_doctor(Options& options, Arguments& arguments) {
    declare_verification(options, arguments);
    options.text("--machine", arguments.machine, "FILE", say("help.doctor-machine"));
    declare_device(options, arguments, say("help.doctor-gpu"), say("help.cpu"));
    options.flag("--no-import", arguments.no_import, say("help.doctor-no-import"));
    options.flag("--fix", arguments.fix, say("help.doctor-fix"));
    declare_html(options, arguments);
    options.flag("--markdown", arguments.markdown, say("help.doctor-markdown")).excludes("--fix");
    options.flag("-y,--yes", arguments.yes, say("help.yes"));
    options.flag("-v,--verbose", arguments.verbose, say("help.doctor-verbose"));
}

Result<int> run_doctor(const Arguments& arguments, const Catalog& catalog, Console& console) {
    if (arguments.fix) {
        catch_interrupts();
    }
    if (arguments.markdown && arguments.json) {
        return fail(cause::bad_input, say("cli.markdown-or-json"));
    }
    TRY(check_html(arguments));
    const auto machine = read_machine_argument(arguments);
    TRY(machine);
    Result<Findings> undone;
    if (const auto root = environment_to_read(arguments).root; arguments.fix && Transaction::is_unfinished(root)) {
        undone = undo_killed_run(root, console,
                                 [&](const Installation& left) { return ask_to_undo(left, arguments, console); });
        TRY(undone);
        console.show(console.text.findings(*undone));
    }
    const auto environment = environment_to_read(arguments);
    const DiagnoseOptions options{.device = asked_device(arguments),
                                  .all_folders = arguments.verbose || arguments.json,
                                  .by_default = arguments.environment.empty()};
    auto before = examine(environment, *machine, options, catalog);
    TRY(before);
    const bool may_run = !arguments.no_import && !*machine;
    if (may_run) {
        check_import(*before, asked_time_limit(arguments), catalog);
    }
    if (may_run && arguments.fix) {
        check_newer_packages(*before, asked_time_limit(arguments), catalog, console);
    }
    auto findings = before->diagnosis.findings();
    const auto page_of = [&](const Examined& examined) {
        return examination_page(examined, findings, *machine ? **machine : probe_machine(catalog).machine);
    };
    const auto finish = [&](const Examined& examined, const std::optional<Installation>& done,
                            const std::string& lines) {
        append(findings, *undone);
        sort_by_severity(findings);
        const auto written = write_html(
            arguments, [&] { return page_of(examined); }, console, findings);
        return console.finish(lines + (arguments.markdown ? "" : written),
                              examination_json(examined, done, findings, console.json), findings);
    };
    if (arguments.markdown) {
        return finish(*before, std::nullopt,
                      page_markdown(anonymous(page_of(*before), own_identity()), console.messages, TENSORUP_VERSION));
    }
    if (!arguments.fix || before->diagnosis.repair.is_empty()) {
        const auto why =
            environment.kind == Environment::Kind::prefix ? say("cli.no-repair-of-system") : say("cli.no-repair");
        const auto nothing = arguments.fix && has_error(findings) ? console.text.line(why) : "";
        return finish(*before, std::nullopt, examination_text(*before, console.text) + nothing);
    }

    console.show(examination_text(*before, console.text));
    auto repair = repair_options(*before, *machine);
    repair.time_limit = asked_time_limit(arguments);
    const auto done = install(repair, catalog, console, [&](const Installation& proposed) {
        console.show(console.text.steps(proposed.steps, proposed.layout.os, false));
        if (const auto& suspects = repair.repair->suspects; !suspects.empty()) {
            console.show(console.text.line(say("cli.will-bisect", {{"packages", join(suspects, ", ")}})));
        }
        return arguments.yes ? Result<>()
                             : console.confirm(say("cli.repair-question", {{"env", proposed.layout.root}}));
    });
    const auto verified = done.verification ? console.text.verification(*done.verification) : "";
    if (done.changed) {
        auto after = examine(environment, *machine, options, catalog);
        TRY(after);
        // The verification has imported it.
        after->diagnosis.item("import").findings.emplace();
        findings = after->diagnosis.findings();
        append(findings, done.findings);
        sort_by_severity(findings);
        return finish(*after, done, verified + console.text.findings(findings));
    }
    auto trouble = done.findings;
    std::copy_if(done.plan.findings.begin(), done.plan.findings.end(), std::back_inserter(trouble),
                 [](const Finding& f) { return f.severity == Severity::error; });
    append(findings, trouble);
    sort_by_severity(findings);
    return finish(*before, done, verified + console.text.findings(trouble));
}

}  // namespace

Subcommand doctor_command() {
    return {"doctor", say("help.doctor"), declare_doctor, run_doctor};
}

}  // namespace tensorup
