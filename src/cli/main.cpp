#include <iostream>

#include "cli/commands.h"
#include "machine/driver_query.h"
#include "os/terminal.h"

namespace tensorup {
namespace {

Result<int> run_command(const Arguments& arguments) {
    const auto files = arguments.catalog.empty() ? embedded_files() : overlay_files(to_path(arguments.catalog));
    TRY(files);
    const auto messages = Messages::load(*files);
    TRY(messages);
    const auto catalog = Catalog::load(*files);
    TRY(catalog);

    const std::map<std::string, decltype(&probe_command)> commands = {
        {"probe", probe_command},   {"plan", plan_command},     {"install", install_command},
        {"verify", verify_command}, {"doctor", doctor_command}, {"inspect", inspect_command}};
    // These have things to clear away. The others may simply die.
    if (arguments.command == "install" || arguments.command == "verify" || arguments.fix) {
        catch_interrupts();
    }
    Console console(*messages, arguments.json, arguments.verbose);
    return commands.at(arguments.command)(arguments, *catalog, console);
}

int run(const Strings& words) {
    if (words.size() == 1 && words[0] == driver_query_argument) {
        query_driver(std::cout);
        return 0;
    }
    const auto arguments = parse_arguments(words);
    if (arguments && arguments->command.empty()) {
        return write_to(StandardStream::output, arguments->help) ? 0 : 1;
    }
    const auto status = arguments.and_then(run_command);
    if (status) {
        return *status;
    }
    // The built-in texts, since the fault may be in those of --catalog.
    const auto messages = Messages::load(embedded_files()).value();
    return Console(messages, has(words, "--json"), false).refuse(status.error());
}

}  // namespace
}  // namespace tensorup

int main(int argc, char** argv) {
    return tensorup::run(tensorup::program_arguments(argc, argv));
}
