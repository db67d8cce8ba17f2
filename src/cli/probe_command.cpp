#include "cli/commands.h"
#include "machine/probe.h"
#include "messages/help.h"
#include "report/machine_rows.h"

namespace tensorup {
namespace {

Result<int> run_probe(const Arguments& /*arguments*/, const Catalog& catalog, Console& console) {
    const auto [machine, findings] = probe_machine(catalog);
    return console.finish(console.text.rows(machine_rows(machine)) + console.text.findings(findings),
                          console.json.probe(machine, findings), findings);
}

}  // namespace

Subcommand probe_command() {
    return {"probe", msg::help::probe(), [](Options&, Arguments&) {}, run_probe};
}

}  // namespace tensorup
