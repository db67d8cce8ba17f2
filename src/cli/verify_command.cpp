#include "cli/commands.h"
#include "cli/request_arguments.h"
#include "jobs/install/target.h"
#include "machine/probe.h"

namespace tensorup {

Result<int> verify_command(const Arguments& arguments, const Catalog& catalog, Console& console) {
    const auto environment =
        Environment::at(arguments.environment.empty() ? default_environment(true) : to_path(arguments.environment));
    const auto result = verify(environment, {asked_device(arguments), asked_time_limit(arguments)},
                               probe_machine(catalog).machine, catalog, console);
    return console.finish(console.text.verification(result) + console.text.findings(result.findings),
                          console.json.verification(result, to_utf8(environment.root)), result.findings);
}

}  // namespace tensorup
