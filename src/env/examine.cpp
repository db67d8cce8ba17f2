#include "env/examine.h"

#include <future>

#include "env/record.h"
#include "env/scripts.h"
#include "env/snapshot/take_snapshot.h"
#include "env/transaction/transaction.h"
#include "machine/probe.h"
#include "messages/doctor.h"
#include "os/system.h"
#include "runner/shell.h"

namespace tensorup {
namespace {

/// Those who have no environment, or name an interpreter, are told the folder that they mean.
Finding no_environment(const Environment& environment, bool by_default) {
    auto finding = not_an_environment(environment);
    auto python = by_default ? find_program("python") : std::optional(environment.root);
    if (!python) {
        python = find_program("python3");
    }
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
                           msg::doctor::examine_python({.command = as_code(command), .python = to_utf8(*python)}));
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
    const auto env = read_python_environment(environment, catalog);
    if (env.os == Os::linux && host_os() != Os::linux) {
        return fail(Cause::bad_input, msg::doctor::linux_environment({.env = root}));
    }
    const auto& tensorflow = env.tensorflow;
    if (const auto record = read_record(environment);
        record && tensorflow && options.device == Device::any && record->packages.contains(tensorflow->name)) {
        options.device = record->gpu ? Device::gpu : Device::cpu;
    }
    options.other_machine = machine.has_value();
    return examine(env, probed.get(), options, catalog);
}

Examined examine(const PythonEnvironment& env, const Machine& machine, const DiagnoseOptions& options,
                 const Catalog& catalog) {
    Examined examined{take_snapshot(env, machine, options, catalog)};
    examined.diagnosis = diagnose(examined.snapshot, machine, options, catalog);
    return examined;
}

}  // namespace tensorup
