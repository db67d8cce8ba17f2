#pragma once

#include <concepts>
#include <string>
#include <vector>

#include "base/version.h"

namespace tensorup {

struct Argument;

/// Words for a person, not yet put into a language: either literal text, or the id of a message in data/messages with
/// values for its named parameters. Messages::render turns it into a string.
struct Text {
    Text();
    Text(std::string words);
    Text(const char* words);
    Text(const Version& version);
    template <std::integral Number>
    Text(Number number) : Text(std::to_string(number)) {}

    bool operator==(const Text& other) const;

    /// With an id, the English wording of a message that has it in another data file: see rule_words.
    std::string literal;
    std::string id;
    std::vector<Argument> arguments;
    bool is_code = false;
};

struct Argument {
    std::string name;
    Text value;
};

/// A message's parameter, which cannot be left out.
struct Parameter : Text {
    using Text::Text;
    Parameter() = delete;
    Parameter(Text text) : Text(std::move(text)) {}
};

/// For the headers that cmake/messages.cmake writes. `names` has commas between them.
Text message(const char* id, const char* names = "", std::initializer_list<const Text*> values = {});

/// A command that the user can run as it is.
Text as_code(std::string command);

/// English that stands in a data file beside the rule that it belongs to. It is its own key among the translations.
Text rule_words(const std::string& english);

}  // namespace tensorup
