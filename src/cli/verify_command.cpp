#include "cli/commands.h"
#include "cli/request_arguments.h"
#include "env/transaction/transaction.h"
#include "machine/probe.h"
#include "messages/help.h"

namespace tensorup {
namespace {

void declare_verify(Options& options, Arguments& arguments) {
    declare_verification(options, arguments);
    declare_device(options, arguments, msg::help::verify_gpu(), msg::help::verify_cpu());
}

Result<int> run_verify(const Arguments& arguments, const Catalog& catalog, Console& console) {
    catch_interrupts();
    const auto environment = environment_to_read(arguments);
    TRY(Transaction::check_finished(environment.root));
    const auto result = verify(environment, {asked_device(arguments), asked_time_limit(arguments)},
                               probe_machine(catalog).machine, catalog, console);
    return console.finish(console.text.verification(result) + console.text.findings(result.findings),
                          console.json.verification(result, to_utf8(environment.root)), result.findings);
}

}  // namespace

Subcommand verify_command() {
    return {"verify", msg::help::verify(), declare_verify, run_verify};
}

}  // namespace tensorup
