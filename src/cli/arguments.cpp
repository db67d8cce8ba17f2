// The one file that includes CLI11, so it also holds the methods of cli/options.h.
#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "bazel/secret_flags.h"
#include "cli/commands.h"
#include "cli/slips.h"

namespace tensorup {
namespace {

/// An empty value is most often a shell variable that was never set, and must not pass for "not given".
CLI::Validator not_empty(const std::string& complaint) {
    return {[complaint](const std::string& text) { return text.empty() ? complaint : ""; }, ""};
}

void word_help(CLI::App& app, const Messages& messages) {
    const auto options = messages.render(say("help.options"));
    app.set_help_flag("-h,--help", messages.render(say("help.help")))->group(options);
    app.set_version_flag("--version", "tensorup " TENSORUP_VERSION, messages.render(say("help.version")))
        ->group(options);
    app.get_formatter()->label("Usage", messages.render(say("help.usage")));
    app.get_formatter()->label("Positionals", messages.render(say("help.positionals")));
    app.get_formatter()->label("REQUIRED", messages.render(say("help.required")));
}

void add_command(CLI::App& app, const Subcommand& command, Arguments& arguments, const Messages& messages) {
    auto& added = *app.add_subcommand(command.name, messages.render(command.help));
    added.group(messages.render(say("help.commands")));
    added.get_help_ptr()->group(messages.render(say("help.options")));
    CommandForm form{command.name,
                     added.get_description(),
                     {{.names = {"-h", "--help"}, .help = messages.render(say("help.help"))}}};
    Options options(added, form, messages);
    command.declare(options, arguments);
    options.flag("--json", arguments.json, say("help.json"));
    options.choice("--lang", arguments.language, languages(), say("help.lang"));
    options.text("--catalog", arguments.catalog, "DIR", say("help.catalog"));
    arguments.grammar.commands.push_back(form);
}

/// `help build` is `build --help`.
Strings with_help_as_option(Strings words) {
    if (!words.empty() && (words[0] == "help" || words[0] == "/?")) {
        words.erase(words.begin());
        words.emplace_back("--help");
    }
    return words;
}

Finding bad_usage(const CLI::App& app, const CLI::ParseError& problem, const Strings& words, const Grammar& grammar) {
    const auto chosen = app.get_subcommands();
    const auto name = chosen.empty() ? "tensorup" : "tensorup " + chosen[0]->get_name();
    return find_slip(words, grammar)
        .value_or(error(cause::bad_input, say("cli.bad-usage", {{"detail", problem.what()}})))
        .with_fix(say("cli.see-help", {{"command", name}}));
}

void conceal_secrets(Arguments& arguments) {
    for (auto* url : {&arguments.index_url, &arguments.build.remote_cache, &arguments.build.remote_executor}) {
        *url = conceal_url(*url);
    }
    arguments.network.proxy = conceal_proxy(arguments.network.proxy);
    for (auto& mirror : arguments.network.mirrors) {
        const auto to = mirror.find('=') + 1;
        mirror = mirror.substr(0, to) + conceal_url(mirror.substr(to));
    }
    arguments.rest = conceal_flags(arguments.rest);
}

}  // namespace

Option Option::required() const {
    return Option(option_->required());
}

Option Option::excludes(const char* other) const {
    return Option(option_->excludes(other));
}

Option Options::finish(CLI::Option* option, const std::string& kind, const Strings& choices) {
    form_.options.push_back({option->nonpositional() ? split(option->get_name(false, true), ",") : Strings(), kind,
                             choices, option->get_description()});
    // With a text of ours, the help does not list beside each option all those that it excludes.
    const auto shown = choices.empty() ? kind : join(choices, "|");
    if (option->nonpositional()) {
        option->option_text(shown.empty() ? " " : shown + (option->get_expected_max() > 1 ? " ..." : ""));
    }
    return Option(option->group(messages_.render(say("help.options"))));
}

Option Options::flag(const char* names, bool& value, const Text& help) {
    return finish(command_.add_flag(names, value, messages_.render(help)));
}

Option Options::text(const char* names, std::string& value, const char* kind, const Text& help) {
    auto* option = command_.add_option(names, value, messages_.render(help))->type_name(kind);
    return finish(option->check(not_empty(messages_.render(say("cli.needs-value")))), kind);
}

Option Options::texts(const char* names, Strings& values, const char* kind, const Text& help) {
    auto* option = command_.add_option(names, values, messages_.render(help))->type_name(kind);
    return finish(option->allow_extra_args(false)->check(not_empty(messages_.render(say("cli.needs-value")))), kind);
}

Option Options::choice(const char* names, std::string& value, const Strings& choices, const Text& help) {
    auto* option = command_.add_option(names, value, messages_.render(help))->type_name(join(choices, "|"));
    return finish(option->transform(CLI::IsMember(choices, CLI::ignore_case).description("")), "", choices);
}

Option Options::number(const char* names, int& value, const char* kind, int largest, const Text& help) {
    auto* option = command_.add_option(names, value, messages_.render(help))->type_name(kind);
    return finish(option->check(CLI::Range(1, largest).description("")), kind);
}

void Options::rest(const Text& help) {
    command_.footer(messages_.render(help));
    form_.takes_rest = true;
}

Result<Arguments> parse_arguments(const Strings& typed, const Messages& messages) {
    const auto words = with_help_as_option(typed);
    Arguments arguments;
    CLI::App app(messages.render(say("help.program")), "tensorup");
    word_help(app, messages);
    app.require_subcommand(0, 1);
    CommandForm program;
    Options(app, program, messages).choice("--lang", arguments.language, languages(), say("help.lang"));
    Strings with_rest;
    for (const auto& command : all_commands()) {
        add_command(app, command, arguments, messages);
        append(with_rest, arguments.grammar.commands.back().takes_rest ? Strings{command.name} : Strings());
    }

    // A page's typography turns -- into a dash, and the error would then show two words that look alike.
    for (const auto& word : words) {
        if (word.starts_with("\u2013") || word.starts_with("\u2014") || word.starts_with("\u2212")) {
            return fail(cause::bad_input, say("cli.pasted-dash", {{"word", word}}));
        }
    }
    try {
        const auto named = std::find_first_of(words.begin(), words.end(), with_rest.begin(), with_rest.end());
        const auto end = named == words.begin() || (named - words.begin() <= 2 && words[0].starts_with("--lang"))
                             ? std::find(named, words.end(), "--")
                             : words.end();
        arguments.rest.assign(end == words.end() ? end : end + 1, words.end());
        app.parse(Strings(std::make_reverse_iterator(end), words.rend()));
    } catch (const CLI::CallForVersion&) {
        return Arguments{.help = app.version() + "\n"};
    } catch (const CLI::CallForHelp&) {
        return Arguments{.help = app.help()};
    } catch (const CLI::ParseError& problem) {
        return fail(bad_usage(app, problem, words, arguments.grammar));
    }
    arguments.command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name();
    conceal_secrets(arguments);
    return arguments;
}

}  // namespace tensorup
