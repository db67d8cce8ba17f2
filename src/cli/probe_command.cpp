#include "cli/commands.h"
#include "machine/probe.h"

namespace tensorup {

Result<int> probe_command(const Arguments& /*arguments*/, const Catalog& catalog, Console& console) {
    const auto [machine, findings] = probe_machine(catalog);
    return console.finish(console.text.machine(machine) + console.text.findings(findings),
                          console.json.probe(machine, findings), findings);
}

}  // namespace tensorup
