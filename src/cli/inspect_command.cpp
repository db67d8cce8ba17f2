#include <future>

#include "cli/commands.h"
#include "cli/request_arguments.h"
#include "jobs/inspect/inspect.h"
#include "jobs/inspect/verdict.h"
#include "machine/probe.h"
#include "report/inspect_json.h"
#include "report/inspect_text.h"

namespace tensorup {

Result<int> inspect_command(const Arguments& arguments, const Catalog& catalog, Console& console) {
    const auto given = read_machine_argument(arguments);
    TRY(given);
    const auto package = Package::open(to_path(arguments.file));
    TRY(package);
    // Only a wheel has yet to find a Python, and the search for those is the slow part of a probe.
    auto machine = std::async(std::launch::async, [&] {
        return *given ? **given
                      : (package->kind() == Package::Kind::wheel ? probe_machine : probe_hardware)(catalog).machine;
    });
    const auto inspection = inspect(*package, catalog);
    TRY(inspection);
    const auto findings = judge_inspection(*inspection, machine.get(), catalog);
    return console.finish(arguments.json ? "" : inspection_text(*inspection, findings, arguments.verbose, console.text),
                          arguments.json ? inspection_json(*inspection, findings, console.json) : "", findings);
}

}  // namespace tensorup
