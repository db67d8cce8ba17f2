#include "catalog/condition.h"

namespace tensorup {
namespace {

/// Whether two texts differ, and only in letter case and one character or one swap.
bool is_typo(std::string_view typed, std::string_view meant) {
    const auto one = lower(typed);
    const auto other = lower(meant);
    const auto [from, other_from] = std::mismatch(one.begin(), one.end(), other.begin(), other.end());
    const auto [to, other_to] = std::mismatch(one.rbegin(), std::make_reverse_iterator(from), other.rbegin(),
                                              std::make_reverse_iterator(other_from));
    const std::string rest(from, to.base());
    const std::string other_rest(other_from, other_to.base());
    const bool swapped = rest.size() == 2 && other_rest == std::string(rest.rbegin(), rest.rend());
    return typed != meant && (swapped || std::max(rest.size(), other_rest.size()) <= 1);
}

}  // namespace

std::optional<Condition> Condition::parse(std::string_view text) {
    Condition condition;
    for (const auto& spelling : split(text, "|")) {
        auto& choice = condition.choices_.emplace_back();
        choice.negated = spelling.starts_with('!');
        const auto plain = spelling.substr(choice.negated ? 1 : 0);
        choice.name = plain.substr(0, plain.find_first_of(":<>=~"));
        const auto test = plain.substr(choice.name.size());
        if (test.empty()) {
            continue;
        }
        choice.operand = test.substr(1);
        if (test[0] == ':') {
            choice.test = Test::has_word;
        } else if ((test[0] == '=' || test[0] == '~') && !choice.operand.starts_with('=')) {
            choice.test = test[0] == '=' ? Test::equals : Test::is_typo_of;
        } else if (const auto range = Range::parse(test)) {
            choice.test = Test::in_range;
            choice.range = *range;
        } else {
            return std::nullopt;
        }
    }
    return condition.choices_.empty() ? std::nullopt : std::optional(condition);
}

bool Condition::Choice::matches(const Lookup& lookup) const {
    const auto words = lookup(name);
    if (words.empty() || test == Test::is_set) {
        return !words.empty();
    }
    const auto value = join(words, " ");
    if (test == Test::in_range) {
        // A release candidate counts as its release.
        const auto version = Version::parse(value);
        return version && range.contains(version->first(std::min<size_t>(version->size(), 3)));
    }
    const auto others = operand.starts_with('$') ? lookup(operand.substr(1)) : Strings{operand};
    if (others.empty()) {
        return false;
    }
    const auto other = join(others, " ");
    if (test == Test::has_word) {
        return has(words, other);
    }
    return test == Test::equals ? lower(value) == lower(other) : is_typo(value, other);
}

bool Condition::holds(const Lookup& lookup) const {
    return std::any_of(choices_.begin(), choices_.end(),
                       [&](const Choice& one) { return one.matches(lookup) != one.negated; });
}

Strings Condition::names() const {
    Strings all;
    for (const auto& choice : choices_) {
        all.push_back(choice.name);
        if (choice.operand.starts_with('$')) {
            all.push_back(choice.operand.substr(1));
        }
    }
    return all;
}

bool all_hold(const Conditions& conditions, const Lookup& lookup) {
    return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& one) { return one.holds(lookup); });
}

}  // namespace tensorup
