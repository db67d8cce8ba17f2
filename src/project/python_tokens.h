#pragma once

#include <functional>
#include <span>
#include <string_view>

namespace tensorup {

struct PythonToken {
    /// `shell` is a whole line that starts with ! or %, as in a notebook.
    enum class Kind { name, number, string, formatted_string, symbol, shell };

    Kind kind = Kind::symbol;
    /// A string has no prefix and no quotes here, and its escapes are left as they are.
    std::string_view text;
    int line = 0;
    /// How many brackets are open around it. A bracket itself is outside the pair.
    int depth = 0;

    bool is(std::string_view word) const { return (kind == Kind::name || kind == Kind::symbol) && text == word; }
};

using PythonTokens = std::span<const PythonToken>;

/// Calls `take` with each logical line of Python 2 or 3. It never fails: a string that is not closed ends with its
/// line, and a bracket that is not closed ends at the next import or definition.
void for_each_python_line(std::string_view source, const std::function<void(size_t indent, PythonTokens line)>& take);

/// The position of the bracket that closes the one at `open`, or the size of `tokens`.
size_t closing_bracket(PythonTokens tokens, size_t open);

}  // namespace tensorup
