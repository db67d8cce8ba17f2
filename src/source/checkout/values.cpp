#include "source/checkout/values.h"

#include "os/system.h"

namespace tensorup {
namespace {

std::string text_for(const Placeholder& placeholder, const Strings& words, size_t round) {
    const auto* separator = contains(placeholder.marks, ",") ? "," : (contains(placeholder.marks, ";") ? ";" : " ");
    const auto text = placeholder.marks.ends_with("...") ? words.at(round) : join(words, separator);
    return placeholder.marks.starts_with('/') ? replace_all(text, "\\", "/") : text;
}

void assign_all(const Strings& settings, Variables& variables) {
    for (const auto& setting : settings) {
        const auto equals = std::min(setting.find('='), setting.size());
        variables[setting.substr(0, equals)] = setting.substr(std::min(equals + 1, setting.size()));
    }
}

}  // namespace

void BuildValues::set(RecipeName name, const std::string& word) {
    lists_[name.text()] = word.empty() ? Strings() : Strings{word};
}

const Strings& BuildValues::list(RecipeName name) const {
    static const Strings nothing;
    const auto found = lists_.find(name.text());
    return found != lists_.end() ? found->second : nothing;
}

bool BuildValues::hold(const Conditions& conditions) const {
    return all_hold(conditions, [&](const std::string& name) { return list(RecipeName::from_data(name)); });
}

Strings BuildValues::fill_word(const std::string& pattern) const {
    const auto placeholders = placeholders_in(pattern);

    std::optional<size_t> rounds;
    for (const auto& placeholder : placeholders) {
        const auto count = list(RecipeName::from_data(placeholder.name)).size();
        if (count == 0 || placeholder.marks.ends_with("...")) {
            rounds = std::min(rounds.value_or(count), count);
        }
    }
    Strings words(rounds.value_or(1));
    for (size_t round = 0; round < words.size(); ++round) {
        size_t done = 0;
        for (const auto& placeholder : placeholders) {
            words[round]
                .append(pattern, done, placeholder.start - done)
                .append(text_for(placeholder, list(RecipeName::from_data(placeholder.name)), round));
            done = placeholder.end;
        }
        words[round].append(pattern, done);
    }
    return words;
}

Strings BuildValues::fill(const Strings& patterns) const {
    Strings words;
    for (const auto& pattern : patterns) {
        append(words, fill_word(pattern));
    }
    return words;
}

Text BuildValues::sentence(const std::string& english) const {
    auto text = rule_words(english);
    for (const auto& placeholder : placeholders_in(english)) {
        text.arguments.push_back({placeholder.name, word(RecipeName::from_data(placeholder.name))});
    }
    return text;
}

BuildValues BuildValues::with(const Recipes& recipes) const {
    auto all = *this;
    for (const auto& addition : recipes.additions) {
        const auto words = all.hold(addition.when) ? all.fill(addition.words) : Strings();
        append(all.lists_[addition.to], words);
    }
    return all;
}

Variables BuildValues::variables() const {
    Variables variables;
    for (const auto& name : list("unset")) {
        if (variable(name)) {
            variables[name] = std::nullopt;
        }
    }
    assign_all(list("variables"), variables);
    return variables;
}

Step BuildValues::step(const Recipes::Action& action) const {
    const auto folder = action.folder.empty() ? word("checkout") : fill(action.folder);
    Step step{sentence(action.title), {fill(action.run), variables(), to_path(folder)}};
    assign_all(fill(action.variables), step.command.variables);
    return step;
}

Steps BuildValues::steps(const Recipes& recipes, std::string_view stage) const {
    Steps steps;
    for (const auto& action : recipes.actions) {
        if (action.stage == stage && hold(action.when)) {
            steps.push_back(step(action));
        }
    }
    return steps;
}

}  // namespace tensorup
