#include "cli/completions.h"

#include <fmt/core.h>

#include "runner/shell.h"

namespace tensorup {
namespace {

bool takes_file(const OptionForm& option) {
    return contains(option.kind, "FILE");
}

bool takes_folder(const OptionForm& option) {
    return option.kind == "DIR";
}

std::string bash_offer(const OptionForm& option) {
    if (takes_file(option) || takes_folder(option)) {
        return takes_file(option) ? "compopt -o default" : "compopt -o dirnames";
    }
    return "words='" + join(option.choices, " ") + "'";
}

std::string zsh_value(const OptionForm& option) {
    const auto action = takes_file(option)       ? "_files"
                        : takes_folder(option)   ? "_files -/"
                        : option.choices.empty() ? " "
                                                 : "(" + join(option.choices, " ") + ")";
    return fmt::format(":{}:{}", option.kind.empty() ? "choice" : option.kind, action);
}

std::string zsh_help(std::string help) {
    for (const std::string special : {"\\", "[", "]", ":"}) {
        help = replace_all(help, special, join({"\\", special}, ""));
    }
    return help;
}

}  // namespace

std::string bash_completions(const Grammar& grammar) {
    std::string values;
    std::string options;
    for (const auto& command : grammar.commands) {
        Strings names;
        for (const auto& option : command.options) {
            append(names, option.names);
            for (const auto& name : option.takes_value() ? option.names : Strings()) {
                values += fmt::format("    '{} {} '*) {} ;;\n", command.name, name, bash_offer(option));
            }
        }
        const auto* positional = command.find("");
        const auto offer = "words='" + join(names, " ") + "'";
        options += fmt::format("    '{} '*' -') {} ;;\n", command.name, offer);
        options += fmt::format("    '{} '*) {} ;;\n", command.name, positional ? bash_offer(*positional) : offer);
    }
    return fmt::format(R"(# bash completion for tensorup
_tensorup() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words=
    # bash splits --option=value into three words.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
    ((COMP_CWORD == 1)) && words='{} help --help --version' || case "${{COMP_WORDS[1]}} $before ${{word:0:1}}" in
{}{}    'help help '*) words='{}' ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -F _tensorup tensorup
)",
                       join(grammar.names(), " "), values, options, join(grammar.names(), " "));
}

std::string zsh_completions(const Grammar& grammar) {
    std::string commands;
    std::string cases;
    for (const auto& command : grammar.commands) {
        commands += "        " + quote(command.name + ":" + command.help, Shell::sh) + "\n";
        cases += "    " + command.name + ") _arguments -s";
        for (const auto& option : command.options) {
            if (option.names.empty()) {
                cases += " \\\n        " + quote("1" + zsh_value(option), Shell::sh);
            }
            for (const auto& name : option.names) {
                const auto* joint = !option.takes_value() ? "" : (name.starts_with("--") ? "=" : "+");
                const auto spec = fmt::format("*{}{}[{}]{}", name, joint, zsh_help(option.help),
                                              option.takes_value() ? zsh_value(option) : "");
                cases += " \\\n        " + quote(spec, Shell::sh);
            }
        }
        cases += " ;;\n";
    }
    return fmt::format(R"(#compdef tensorup
_tensorup() {{
    local -a subcommands=(
{}    )
    if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
        _describe command subcommands
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
{}    esac
}}
# Found on fpath it is being called to complete; sourced, it has to be registered.
if [[ $funcstack[1] == _tensorup ]]; then _tensorup "$@"; else compdef _tensorup tensorup; fi
)",
                       commands, cases);
}

std::string powershell_completions(const Grammar& grammar) {
    const auto entry = [](const std::string& after, const Strings& words) {
        return fmt::format("        '{}' = '{}'\n", after, join(words, " "));
    };
    auto table = entry("", grammar.names()) + entry("help", grammar.names());
    for (const auto& command : grammar.commands) {
        Strings words;
        for (const auto& option : command.options) {
            append(words, option.names.empty() ? option.choices : option.names);
            for (const auto& name : option.takes_value() ? option.names : Strings()) {
                table += entry(command.name + " " + name, option.choices);
            }
        }
        table += entry(command.name, words);
    }
    return fmt::format(R"ps(# PowerShell completion for tensorup
Register-ArgumentCompleter -Native -CommandName tensorup, tensorup.exe -ScriptBlock {{
    param($word, $line, $cursor)
    $offers = @{{
{}    }}
    $before = @($line.CommandElements | Where-Object {{ $_.Extent.EndOffset -lt $cursor }} | ForEach-Object {{ "$_" }})
    $after = "$($before[1]) $($before[-1])"
    if (-not $offers.ContainsKey($after)) {{ $after = "$($before[1])" }}
    # When nothing is offered, PowerShell completes a path.
    -split $offers[$after] | Where-Object {{ $_ -and $_.StartsWith($word) }} |
        ForEach-Object {{ [System.Management.Automation.CompletionResult]::new($_) }}
}}
)ps",
                       table);
}

}  // namespace tensorup
