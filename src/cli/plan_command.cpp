#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/project_arguments.h"
#include "cli/request_arguments.h"
#include "machine/probe.h"
#include "messages/export_.h"
#include "messages/help.h"
#include "plan/export.h"
#include "plan/project_plan.h"
#include "plan/steps.h"

namespace tensorup {
namespace {

/// Settled before planning, so that a slip in the name costs neither time nor the file that it happens to name.
Result<ExportFormat> check_export(const Arguments& arguments) {
    const auto& name = arguments.export_file;
    const auto format = export_format(name);
    if (is_pylock_name(name)) {
        return fail(Cause::bad_input, msg::export_::lock_needs_install());
    }
    if (!format) {
        return fail(Cause::bad_input, msg::export_::bad_name({.file = name}));
    }
    TRY(check_output_file(to_path(name)));
    return *format;
}

Result<Findings> write_export(const Arguments& arguments, const Plan& plan, const Request& request, ExportFormat format,
                              const Catalog& catalog) {
    const auto exported = export_plan(plan, request.project.index, format, catalog);
    TRY(exported);
    const auto file = to_path(arguments.export_file);
    TRY(write_output_file(file, exported->content, CommentStyle::hash));
    if (format == ExportFormat::sh) {
        TRY(make_executable(file));
    }
    return exported->findings;
}

void declare_plan(Options& options, Arguments& arguments) {
    declare_request(options, arguments);
    declare_project(options, arguments);
    options.text("--export", arguments.export_file, "FILE", msg::help::plan_export());
}

/// Replaces `request` with that of the best era.
Result<Plan> plan_project(const Arguments& arguments, const Machine& machine, const Catalog& catalog,
                          Request& request) {
    const auto known = ProjectKnowledge::load(catalog.project_files);
    TRY(known);
    const auto project = read_project_options(arguments, *known);
    TRY(project);
    const Eras eras(request, project->as_of, project->codebase, machine, catalog, *known);
    request = first_request(eras, *known);
    auto plan = make_plan(request, machine, catalog);
    add_later_eras(eras, plan);
    return plan;
}

Result<int> run_plan(const Arguments& arguments, const Catalog& catalog, Console& console) {
    auto request = read_request(arguments);
    TRY(request);
    const auto given = read_machine_argument(arguments);
    TRY(given);
    const bool exports = !arguments.export_file.empty();
    const auto format = exports ? check_export(arguments) : ExportFormat();
    TRY(format);

    const auto machine = *given ? **given : probe_machine(catalog).machine;
    auto made = names_project(arguments) ? plan_project(arguments, machine, catalog, *request)
                                         : make_plan(*request, machine, catalog);
    TRY(made);
    auto& plan = *made;
    std::string last_line;
    if (exports && plan.route != Route::none) {
        const auto written = write_export(arguments, plan, *request, *format, catalog);
        append(plan.findings, written ? *written : Findings{written.error()});
        sort_by_severity(plan.findings);
        last_line = written ? console.text.line(msg::export_::written({.file = arguments.export_file})) : "";
    }
    const auto& index = request->project.index;
    const auto steps =
        install_steps(plan, ".venv", std::nullopt, {.uv = uv_args(index), .pip = pip_args(index)}, catalog);
    return console.finish(console.text.plan(plan) + last_line, console.json.plan(plan, steps, plan.findings),
                          plan.findings);
}

}  // namespace

Subcommand plan_command() {
    return {"plan", msg::help::plan(), declare_plan, run_plan};
}

}  // namespace tensorup
