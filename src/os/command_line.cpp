#include "os/command_line.h"

namespace tensorup {
namespace {

/// Backslashes count double only before a quote.
std::string in_quotes(std::string_view word, std::string_view quote_inside) {
    std::string text = "\"";
    size_t backslashes = 0;
    for (const char c : word) {
        if (c == '"') {
            text.append(backslashes, '\\').append(quote_inside);
        } else {
            text += c;
        }
        backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    return text.append(backslashes, '\\') + '"';
}

std::string joined(const Strings& arguments, std::string_view special, std::string_view quote_inside) {
    Strings words;
    for (const auto& word : arguments) {
        const bool bare = !word.empty() && word.find_first_of(special) == std::string::npos;
        words.push_back(bare ? word : in_quotes(word, quote_inside));
    }
    return join(words, " ");
}

}  // namespace

std::string windows_command_line(const Strings& arguments) {
    // Programs of MSYS2 and MinGW expand a bare * or ? themselves, and take ' for a quote.
    return joined(arguments, " \t\r\n\v\"'*?{}", "\\\"");
}

std::optional<std::string> batch_command_line(const Strings& arguments) {
    // cmd knows no \" and would leave the quotes there. "" keeps it inside them.
    const auto line = joined(arguments, " \t\v\"'*?{}&|<>^()%!,;=@`", "\"\"");
    return line.find_first_of("\r\n") == std::string::npos ? std::optional(line) : std::nullopt;
}

}  // namespace tensorup
