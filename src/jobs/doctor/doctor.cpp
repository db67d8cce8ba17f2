#include "jobs/doctor/doctor.h"

#include <future>

#include "jobs/install/package_installer.h"
#include "jobs/record.h"
#include "jobs/scripts.h"
#include "jobs/transaction/transaction.h"
#include "machine/probe.h"
#include "os/system.h"
#include "runner/shell.h"

namespace tensorup {
namespace {

/// Those who have no environment, or name an interpreter, are told the folder that they mean.
Finding no_environment(const Environment& environment, bool by_default) {
    auto finding = not_an_environment(environment);
    auto python = by_default ? find_program("python") : std::optional(environment.root);
    python = python ? python : find_program("python3");
    if (!python || !is_program(*python) || !lower(to_utf8(python->filename())).starts_with("python")) {
        return finding;
    }
    // Only it knows, where it is a shim or a link.
    const auto outcome =
        run_process({{to_utf8(*python), "-B", "-c", "import sys; print(sys.prefix)"}, {{"PYTHONIOENCODING", "utf-8"}}},
                    {.time_limit = probe_time_limit()});
    const auto lines = split(outcome.ok() ? outcome.out : "", "\r\n");
    if (!lines.empty()) {
        const auto command = command_line({"tensorup", "doctor", "--env", lines.back()}, shell_of(host_os()));
        finding.fix.insert(finding.fix.end() - 1,
                           say("doctor.examine-python", {{"python", to_utf8(*python)}, {"command", command}}));
    }
    return finding;
}

}  // namespace

Result<Examined> examine(const Environment& environment, const std::optional<Machine>& machine, DiagnoseOptions options,
                         const Catalog& catalog) {
    const Text root = to_utf8(environment.root);
    TRY(Transaction::check_finished(environment.root));
    const bool unknown_kind =
        environment.kind == Environment::Kind::nothing || environment.kind == Environment::Kind::other;
    if (unknown_kind && site_folders(environment.root).empty()) {
        return fail(no_environment(environment, options.by_default));
    }
    auto probed = std::async(std::launch::async, [&] { return machine ? *machine : probe_hardware(catalog).machine; });
    Examined examined{read_subject(environment, catalog)};
    if (examined.subject.os == Os::linux && host_os() != Os::linux) {
        return fail(cause::bad_input, say("doctor.linux-environment", {{"env", root}}));
    }
    const auto& tensorflow = examined.subject.tensorflow;
    if (const auto record = read_record(environment);
        record && tensorflow && options.device == Device::any && record->packages.contains(tensorflow->name)) {
        options.device = record->gpu ? Device::gpu : Device::cpu;
    }
    options.other_machine = machine.has_value();
    examined.diagnosis = diagnose(examined.subject, probed.get(), options, catalog);
    return examined;
}

InstallOptions repair_options(const Examined& examined, const std::optional<Machine>& machine) {
    const auto& [subject, diagnosis] = examined;
    return {.request = {.tensorflow = Range::exactly(subject.tensorflow->version),
                        .device = diagnosis.gpu ? Device::gpu : Device::cpu},
            .environment = subject.environment.root,
            .machine = machine,
            .repair = diagnosis.repair};
}

void adapt_to_repair(const Repair& repair, const Environment& environment, const Catalog& catalog, Request& request,
                     Plan& plan) {
    append(plan.packages.pip, repair.pip);
    append(plan.packages.conda, repair.conda);
    plan.packages.afresh = repair.reinstall;
    if (repair.reinstall || repair.cuda) {
        return;
    }
    // The planner may know no way to install this TensorFlow, which is there all the same.
    plan.tensorflow = request.tensorflow.exact();
    plan.python = request.existing->python.version;
    if (plan.route == Route::none) {
        plan.packages.known_breaks = known_conflicts(*plan.tensorflow, catalog);
    }
    plan = plan_beside_tensorflow(plan, {.pip = repair.pip, .conda = repair.conda},
                                  read_package_set(environment.layout(), *plan.python));
    plan.packages.ceilings = raised_to(proven_versions(plan.kind(), catalog).versions, request.existing->packages);
    request.existing->tensorflows.clear();
}

}  // namespace tensorup
