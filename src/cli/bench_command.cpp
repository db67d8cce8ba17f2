#include "cli/commands.h"
#include "cli/page_file.h"
#include "cli/request_arguments.h"
#include "machine/probe.h"
#include "messages/help.h"
#include "report/bench_report.h"

namespace tensorup {
namespace {

void declare_bench(Options& options, Arguments& arguments) {
    options.texts("--env", arguments.environments, "DIR", msg::help::bench_env());
    options.number("--rounds", arguments.rounds, "COUNT", 1000, msg::help::bench_rounds());
    declare_device(options, arguments, msg::help::verify_gpu(), msg::help::cpu());
    options.number("--timeout", arguments.timeout, "SECONDS", 1000000, msg::help::bench_timeout());
    declare_html(options, arguments);
}

Result<int> run_bench(const Arguments& arguments, const Catalog& catalog, Console& console) {
    catch_interrupts();
    TRY(check_html(arguments));
    BenchOptions options{
        .device = asked_device(arguments), .rounds = arguments.rounds, .time_limit = asked_time_limit(arguments)};
    for (const auto& folder : arguments.environments) {
        options.environments.push_back(Environment::at(to_path(folder)));
    }
    if (options.environments.empty()) {
        options.environments.push_back(environment_to_read(arguments));
    }
    const auto machine = probe_machine(catalog).machine;
    const auto done = bench(options, machine, catalog, console);
    TRY(done);
    auto findings = done->findings;
    const auto written = write_html(
        arguments, [&] { return bench_page(*done, machine); }, console, findings);
    return console.finish(bench_text(*done, console.text) + written, bench_json(*done, findings, console.json),
                          findings);
}

}  // namespace

Subcommand bench_command() {
    return {"bench", msg::help::bench(), declare_bench, run_bench};
}

}  // namespace tensorup
