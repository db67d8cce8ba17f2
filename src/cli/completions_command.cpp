#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/completions.h"
#include "messages/help.h"

namespace tensorup {
namespace {

void declare_completions(Options& options, Arguments& arguments) {
    options.choice("shell", arguments.shell, {"bash", "zsh", "powershell"}, msg::help::completions_shell()).required();
}

Result<int> run_completions(const Arguments& arguments, const Catalog& /*catalog*/, Console& console) {
    const auto write = arguments.shell == "bash"  ? bash_completions
                       : arguments.shell == "zsh" ? zsh_completions
                                                  : powershell_completions;
    const auto script = write(arguments.grammar);
    return console.finish(script, console.json.of({{"shell", arguments.shell}, {"script", script}}, {}), {});
}

}  // namespace

Subcommand completions_command() {
    return {"completions", msg::help::completions(), declare_completions, run_completions};
}

}  // namespace tensorup
