#include "cli/suggestions.h"

#include <map>

#include "messages/cli.h"
#include "os/files.h"
#include "os/system.h"
#include "runner/shell.h"

namespace tensorup {
namespace {

/// Counts letters put in, left out, changed, or swapped with the next.
size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector table(a.size() + 1, std::vector<size_t>(b.size() + 1));
    for (size_t i = 0; i <= a.size(); ++i) {
        for (size_t j = 0; j <= b.size(); ++j) {
            table[i][j] = i == 0 || j == 0 ? i + j
                                           : std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                                                       table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
            }
        }
    }
    return table[a.size()][b.size()];
}

std::string undashed(const std::string& word) {
    return lower(word.substr(std::min(word.find_first_not_of("-/"), word.size())));
}

/// What other programs call our commands, options and choices.
Strings synonyms_of(const std::string& word) {
    static const std::map<std::string, Strings> synonyms = {
        {"install", {"setup", "add", "get", "init", "upgrade", "update"}},
        {"doctor", {"check", "diagnose", "fix", "repair", "status"}},
        {"verify", {"test"}},
        {"probe", {"info", "detect"}},
        {"fetch", {"download"}},
        {"build", {"compile", "make"}},
        {"cache", {"clean", "prune"}},
        {"bench", {"compare"}},
        {"--tf", {"tensorflow", "version"}},
        {"--env", {"venv", "prefix", "virtualenv"}},
        {"--yes", {"force", "no-input"}},
        {"--cpu", {"no-gpu"}},
        {"--out", {"o"}},
        {"--markdown", {"md"}},
        {"wheel", {"pip"}},
        {"powershell", {"pwsh"}}};
    return synonyms.contains(word) ? synonyms.at(word) : Strings();
}

/// All that are equally near, so that a tie is never settled by chance.
Strings nearest(const std::string& typed, const Strings& known) {
    const auto word = undashed(typed).substr(0, 40);
    size_t least = word.size() < 2 ? 0 : (word.size() < 6 ? 1 : 2);
    Strings best;
    for (const auto& candidate : known) {
        const auto bare = undashed(candidate);
        // Any two words of two letters are near each other.
        if (std::max(word.size(), bare.size()) < 3 && word != bare) {
            continue;
        }
        const bool overlaps = bare.size() >= 3 && (bare.starts_with(word) || word.starts_with(bare));
        const auto distance =
            has(synonyms_of(candidate), word) ? 0 : std::min<size_t>(edit_distance(word, bare), overlaps ? 1 : 9);
        if (distance < least) {
            best.clear();
            least = distance;
        }
        if (distance == least) {
            best.push_back(candidate);
        }
    }
    return best;
}

Finding with_guesses(Finding finding, const Strings& guesses) {
    for (const auto& guess : guesses) {
        finding.fix.push_back(msg::cli::did_you_mean({.guess = guess}));
    }
    return finding;
}

Strings option_names(const CommandForm& command) {
    Strings names;
    for (const auto& option : command.options) {
        append(names, option.names);
    }
    return names;
}

Strings commands_with(const std::string& option, const Grammar& grammar) {
    auto names = grammar.names();
    std::erase_if(names, [&](const std::string& name) { return grammar.find(name)->find(option) == nullptr; });
    return names;
}

Finding wrong_command(const std::string& word, const Grammar& grammar) {
    if (word.starts_with('-') && !commands_with(word.substr(0, word.find('=')), grammar).empty()) {
        return error(Cause::bad_input, msg::cli::command_first({.word = word}));
    }
    auto known = grammar.names();
    append(known, {"--version", "--help"});
    auto guesses = nearest(word, known);
    for (auto& guess : guesses) {
        guess.insert(0, "tensorup ");
    }
    return with_guesses(error(Cause::bad_input, msg::cli::no_command({.word = word})), guesses);
}

Finding wrong_option(const std::string& name, const CommandForm& command, const Grammar& grammar) {
    const auto finding = error(Cause::bad_input, msg::cli::no_option({.command = command.name, .word = name}));
    const auto others = commands_with(name, grammar);
    return others.empty() ? with_guesses(finding, nearest(name, option_names(command)))
                          : finding.with_fix(msg::cli::option_of({.commands = join(others, ", "), .word = name}));
}

/// A value whose option was left out, or an option without its dashes.
Finding stray_word(const std::string& word, const CommandForm& command) {
    const auto finding = error(Cause::bad_input, msg::cli::stray({.command = command.name, .word = word}));
    if (command.find("--" + undashed(word)) != nullptr) {
        return with_guesses(finding, {"--" + undashed(word)});
    }
    const auto name = lower(word);
    const auto value = name.starts_with("tensorflow") && contains(name, "==") ? word.substr(word.rfind('=') + 1) : word;
    const auto path = to_path(word);
    const auto* option = Version::parse(value)         ? "--tf"
                         : name.ends_with(".whl")      ? "--wheel"
                         : is_file(path / "WORKSPACE") ? "--checkout"
                         : is_folder(path)             ? "--env"
                         : name.ends_with(".json")     ? "--machine"
                         : is_file(path)               ? "-r"
                                                       : "-";
    const auto shell = shell_of(host_os());
    return command.find(option) == nullptr ? finding : with_guesses(finding, {option + (" " + quote(value, shell))});
}

}  // namespace

Finding unexpected_word(const std::string& word, const CommandForm* command, const Grammar& grammar) {
    if (command == nullptr) {
        return wrong_command(word, grammar);
    }
    if (word.starts_with('-') && word != "-") {
        return wrong_option(word.substr(0, word.find('=')), *command, grammar);
    }
    return stray_word(word, *command);
}

Finding wrong_choice(const std::string& value, const Strings& choices) {
    return with_guesses(error(Cause::bad_input, msg::cli::no_choice({.choices = join(choices, ", "), .word = value})),
                        nearest(value, choices));
}

}  // namespace tensorup
