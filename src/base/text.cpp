#include "base/text.h"

#include <algorithm>
#include "base/strings.h"

namespace tensorup {

// Not in the class, where Argument is incomplete.
Text::Text() = default;
Text::Text(std::string words) : literal(std::move(words)) {}
Text::Text(const char* words) : literal(words) {}
Text::Text(const Version& version) : literal(version.text()) {}

bool Text::operator==(const Text& other) const {
    return literal == other.literal && id == other.id &&
           std::equal(arguments.begin(), arguments.end(), other.arguments.begin(), other.arguments.end(),
                      [](const Argument& a, const Argument& b) { return a.name == b.name && a.value == b.value; });
}

Text message(const char* id, const char* names, std::initializer_list<const Text*> values) {
    Text text;
    text.id = id;
    for (const auto& name : split(names, ",")) {
        text.arguments.push_back({name, *std::data(values)[text.arguments.size()]});
    }
    return text;
}

Text as_code(std::string command) {
    Text text(std::move(command));
    text.is_code = true;
    return text;
}

Text rule_words(const std::string& english) {
    Text text(english);
    text.id = "rule." + english;
    return text;
}

}  // namespace tensorup
