#include "cli/arguments.h"

#include <CLI/CLI.hpp>

namespace tensorup {
namespace {

/// An empty value is most often a shell variable that was never set, and must not pass for "not given".
CLI::Option* add_text(CLI::App& command, const char* name, std::string& value, const char* kind, const char* help) {
    return command.add_option(name, value, help)->type_name(kind)->check([](const std::string& text) {
        return text.empty() ? "needs a value" : "";
    });
}

CLI::App& add_command(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
    auto& command = *app.add_subcommand(name, help);
    command.add_flag("--json", arguments.json, "Print one JSON object; progress goes to standard error");
    add_text(command, "--catalog", arguments.catalog, "DIR", "Take data files from this folder where it has them");
    return command;
}

void add_device(CLI::App& command, Arguments& arguments, const char* gpu_help, const char* cpu_help) {
    command.add_flag("--gpu", arguments.gpu, gpu_help)->excludes(command.add_flag("--cpu", arguments.cpu, cpu_help));
}

void add_request(CLI::App& command, Arguments& arguments) {
    add_text(command, "--tf", arguments.tensorflow, "VERSION",
             "TensorFlow: 2.10, 2.8.0 or a range such as '>=2.5,<2.9'");
    add_text(command, "--python", arguments.python, "VERSION", "Python: 3.10, or a range");
    add_device(command, arguments, "Insist on the GPU", "Leave the GPU out");
    add_text(command, "--cuda", arguments.cuda, "VERSION", "CUDA: 11.2 or 12; implies --gpu")->excludes("--cpu");
    add_text(command, "--route", arguments.route, "", "Where TensorFlow comes from")
        ->transform(CLI::IsMember({"wheel", "conda", "source"}, CLI::ignore_case));
    add_text(command, "-r,--requirements", arguments.project, "FILE",
             "A project's requirements.txt, pyproject.toml or environment.yml");
    add_text(command, "--build-system", arguments.build_system, "", "For a source build")
        ->transform(CLI::IsMember({"bazel", "cmake"}, CLI::ignore_case));
    add_text(command, "--machine", arguments.machine, "FILE",
             "Plan for the machine that `tensorup probe --json` described");
}

void add_verification(CLI::App& command, Arguments& arguments) {
    add_text(command, "--env", arguments.environment, "DIR", "The environment; default: the active one, else .venv");
    command.add_option("--timeout", arguments.timeout, "Time limit for each part of the verification")
        ->type_name("SECONDS")
        ->check(CLI::Range(1, 1000000).description(""));
}

void add_install(CLI::App& command, Arguments& arguments) {
    add_request(command, arguments);
    add_verification(command, arguments);
    add_text(command, "--wheel", arguments.wheel, "FILE", "Install this wheel in place of an official one");
    add_text(command, "--index-url", arguments.index_url, "URL", "The package index, in place of pip's setting");
    command.add_flag("--jupyter", arguments.jupyter, "Add a Jupyter kernel, and run a cell on it");
    command.add_flag("--no-verify", arguments.no_verify, "Do not compute here, as on a login node");
    command.add_flag("--dry-run", arguments.dry_run, "Show the plan and its commands, and change nothing");
    command.add_flag("-y,--yes", arguments.yes, "Do not ask");
    command.add_flag("-v,--verbose", arguments.verbose, "Show all that the installers print");
}

}  // namespace

Result<Arguments> parse_arguments(const Strings& words) {
    Arguments arguments;
    CLI::App app(
        "Gets a working TensorFlow onto this machine, and proves that it works. Start with `tensorup install`.",
        "tensorup");
    app.set_version_flag("--version", "tensorup " TENSORUP_VERSION);
    app.require_subcommand(0, 1);

    add_command(app, "probe", "Describe this machine", arguments);
    auto& plan = add_command(app, "plan", "Say what fits this machine, and why", arguments);
    add_request(plan, arguments);
    add_text(plan, "--export", arguments.export_file, "FILE",
             "Write the plan as .txt (requirements), .yml (conda), .sh or .ps1");
    add_install(add_command(app, "install", "Plan, install and verify", arguments), arguments);
    auto& verify =
        add_command(app, "verify", "Compute with an environment's TensorFlow, and check the numbers", arguments);
    add_verification(verify, arguments);
    add_device(verify, arguments, "Fail unless a GPU computes", "Try only the CPU");

    auto& doctor =
        add_command(app, "doctor", "Find what is wrong with an environment, without running TensorFlow", arguments);
    add_verification(doctor, arguments);
    add_text(doctor, "--machine", arguments.machine, "FILE", "Judge by the CPU, GPUs and driver of this machine file");
    add_device(doctor, arguments, "Count an unusable GPU as an error", "Leave the GPU out");
    doctor.add_flag("--fix", arguments.fix, "Repair what can be repaired inside the environment, and verify");
    doctor.add_flag("-y,--yes", arguments.yes, "Do not ask");
    doctor.add_flag("-v,--verbose", arguments.verbose, "List every folder searched, and all that the installers print");
    auto& inspect =
        add_command(app, "inspect", "Say what a wheel, library or folder needs, and whether that fits", arguments);
    add_text(inspect, "file", arguments.file, "FILE|DIR", "A wheel, .so, .dll, .pyd or folder, of either system")
        ->required();
    add_text(inspect, "--machine", arguments.machine, "FILE", "Judge by this machine file, not by this machine");
    inspect.add_flag("-v,--verbose", arguments.verbose, "List every binary");

    // A page's typography turns -- into a dash, and the error would then show two words that look alike.
    for (const auto& word : words) {
        if (word.starts_with("\u2013") || word.starts_with("\u2014") || word.starts_with("\u2212")) {
            return fail(cause::bad_input, say("cli.pasted-dash", {{"word", word}}));
        }
    }
    try {
        app.parse(Strings(words.rbegin(), words.rend()));
    } catch (const CLI::CallForVersion&) {
        return Arguments{.help = app.version() + "\n"};
    } catch (const CLI::CallForHelp&) {
        return Arguments{.help = app.help()};
    } catch (const CLI::ParseError& problem) {
        const auto chosen = app.get_subcommands();
        const auto name = chosen.empty() ? "tensorup" : "tensorup " + chosen[0]->get_name();
        return fail(error(cause::bad_input, problem.what()).with_fix(say("cli.see-help", {{"command", name}})));
    }
    if (app.get_subcommands().empty()) {
        return Arguments{.help = app.help()};
    }
    arguments.command = app.get_subcommands()[0]->get_name();
    return arguments;
}

}  // namespace tensorup
