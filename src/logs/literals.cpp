#include "logs/literals.h"

#include "base/decode.h"

namespace tensorup {
namespace {

constexpr int deepest_group = 32;
constexpr size_t most_spellings = 64;

/// What is known of the texts that a part of a pattern matches.
struct Part {
    /// All of them, where they are few and literal.
    std::optional<Strings> exact;
    std::vector<Strings> required;
    /// Anything may come before those of `exact`.
    bool open = false;

    /// Turns the first into one of the second.
    void explain_with_environment() {
        const auto is_short = [](const std::string& text) { return text.size() < shortest_literal; };
        if (exact && std::none_of(exact->begin(), exact->end(), is_short)) {
            required.push_back(std::move(*exact));
        }
        exact.reset();
    }

    /// The set whose shortest text is longest; empty if there is none.
    Strings best() && {
        explain_with_environment();
        const auto worth = [](const Strings& set) {
            return std::min_element(set.begin(), set.end(), [](auto& a, auto& b) { return a.size() < b.size(); })
                ->size();
        };
        const auto found = std::max_element(required.begin(), required.end(),
                                            [&](const Strings& a, const Strings& b) { return worth(a) < worth(b); });
        return found == required.end() ? Strings() : std::move(*found);
    }
};

void extend(Strings& starts, const Strings& ends) {
    if (ends.size() == 1) {
        for (auto& start : starts) {
            start += ends[0];
        }
        return;
    }
    Strings all;
    for (const auto& start : starts) {
        for (const auto& end : ends) {
            all.push_back(start + end);
        }
    }
    starts = std::move(all);
}

Part either_of(std::vector<Part> parts) {
    if (parts.size() == 1) {
        return std::move(parts[0]);
    }
    const bool exact =
        std::all_of(parts.begin(), parts.end(), [](const Part& part) { return part.exact && !part.open; });
    Strings any;
    for (auto& part : parts) {
        const auto texts = exact ? part.exact.value_or(Strings()) : std::move(part).best();
        if (texts.empty()) {
            return {};
        }
        append(any, texts);
    }
    return exact ? Part{any} : Part{std::nullopt, {any}};
}

/// Reads as much of RE2's syntax as tells what is literal. Leaving a literal out is always safe.
class PatternReader {
  public:
    explicit PatternReader(std::string_view pattern) : rest_(pattern) {}

    Part alternatives(int depth) {
        std::vector<Part> parts = {sequence(depth)};
        while (take("|")) {
            parts.push_back(sequence(depth));
        }
        return too_deep_ ? Part() : either_of(std::move(parts));
    }

  private:
    bool take(std::string_view text) {
        const bool there = rest_.starts_with(text);
        rest_.remove_prefix(there ? text.size() : 0);
        return there;
    }

    std::string_view take_character() {
        const auto character = rest_.substr(0, rest_.empty() ? 0 : utf8_size(rest_[0]));
        rest_.remove_prefix(character.size());
        return character;
    }

    void skip_past(std::string_view end) {
        rest_.remove_prefix(std::min(std::min(rest_.find(end), rest_.size()) + end.size(), rest_.size()));
    }

    void skip_class() {
        take("^");
        take("]");
        while (!rest_.empty() && !take("]")) {
            if (take("[:")) {
                skip_past(":]");
            } else {
                take("\\");
                take_character();
            }
        }
    }

    /// Applies the quantifier, if there is one, to the atom before it.
    void take_quantifier(Part& atom) {
        const bool counted = rest_.size() > 1 && rest_[0] == '{' && rest_[1] >= '0' && rest_[1] <= '9';
        if (take("?")) {
            atom = atom.open ? Part() : Part{atom.exact};
            if (atom.exact) {
                atom.exact->emplace_back();
            }
        } else if (take("*") || (counted && rest_[1] == '0')) {
            atom = {};
        } else if (take("+") || counted) {
            atom.explain_with_environment();
        } else {
            return;
        }
        if (counted) {
            skip_past("}");
        }
        take("?");
    }

    /// The next atom's character, or nothing when it stands for several or none.
    std::string_view take_literal() {
        if (take("[")) {
            skip_class();
            return {};
        }
        const bool escaped = take("\\");
        const auto character = take_character();
        if (escaped && !character.empty() && std::isalnum(static_cast<unsigned char>(character[0])) != 0) {
            const bool braced = contains("pPx", character) && rest_.starts_with('{');
            if (braced || character == "Q") {
                skip_past(braced ? "}" : "\\E");
            } else if (contains("pPx01234567", character)) {
                rest_.remove_prefix(std::min<size_t>(rest_.size(), contains("pP", character) ? 1 : 2));
            }
            return {};
        }
        return contains(escaped ? "\"/" : "\"/.^$", character) ? "" : character;
    }

    Part take_atom(int depth) {
        if (!take("(")) {
            const auto character = take_literal();
            return character.empty() ? Part() : Part{Strings{lower(character)}};
        }
        if (take("?P<")) {
            skip_past(">");
        } else if (take("?")) {
            rest_.remove_prefix(std::min(rest_.find_first_of(":)"), rest_.size()));
            take(":");
        }
        if (depth >= deepest_group) {
            rest_ = {};
            too_deep_ = true;
            return {};
        }
        auto group = alternatives(depth + 1);
        take(")");
        return group;
    }

    Part sequence(int depth) {
        // `run` holds the spellings of the latest stretch of literal atoms.
        Part run{Strings{""}};
        while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
            auto atom = take_atom(depth);
            // In "error: +" the space is there at least once.
            const auto first_time = rest_.starts_with('+') ? atom.exact : std::nullopt;
            take_quantifier(atom);
            append(run.required, atom.required);
            const auto& spellings = first_time ? first_time : atom.exact;
            const bool fits =
                spellings && !atom.open && run.exact && run.exact->size() * spellings->size() <= most_spellings;
            if (fits) {
                extend(*run.exact, *spellings);
            }
            if (!fits || first_time) {
                run.explain_with_environment();
                run.exact = spellings.value_or(Strings{""});
                run.open = true;
            }
        }
        return run;
    }

    std::string_view rest_;
    bool too_deep_ = false;
};

}  // namespace

std::vector<Strings> required_literals(std::string_view pattern) {
    auto part = PatternReader(pattern).alternatives(0);
    part.explain_with_environment();
    return part.required;
}

}  // namespace tensorup
