#include "project/python_syntax.h"

#include "base/strings.h"

namespace tensorup {
namespace {

using TokenKind = PythonToken::Kind;

bool is_python_2_statement(PythonTokens tokens) {
    if (tokens.size() < 2) {
        return false;
    }
    if (tokens[0].is("print") || tokens[0].is("exec")) {
        return tokens[1].kind != TokenKind::symbol || tokens[1].is(">");
    }
    // except ValueError, e
    return tokens[0].is("except") && tokens.size() > 3 && tokens[tokens.size() - 2].is(",") &&
           tokens.back().kind == TokenKind::name && tokens.back().text[0] >= 'a';
}

std::string_view bound_of_annotation(const PythonToken& before, const PythonToken& token, const PythonToken& after) {
    if (token.is("|") && after.is("None")) {
        return ">=3.10";
    }
    const bool is_generic = (token.is("list") || token.is("dict") || token.is("tuple")) && after.is("[");
    return is_generic && (before.is("->") || (before.is(":") && before.depth == 1)) ? ">=3.9" : "";
}

}  // namespace

std::string_view python_bound_of(PythonTokens statement, bool lazy_annotations) {
    if (is_python_2_statement(statement)) {
        return "<3";
    }
    if (statement.size() > 1 && statement[0].is("case") && statement[1].kind != TokenKind::symbol) {
        return ">=3.10";
    }
    std::string_view bound;
    const bool has_types = statement[0].is("def") && !lazy_annotations;
    for (size_t i = 0; i < statement.size(); ++i) {
        const auto& token = statement[i];
        if (token.is(":=")) {
            return ">=3.8";
        }
        if (has_types && i > 0 && i + 1 < statement.size()) {
            if (const auto typed = bound_of_annotation(statement[i - 1], token, statement[i + 1]); !typed.empty()) {
                return typed;
            }
        }
        if (token.kind == TokenKind::formatted_string || token.is("->")) {
            bound = ">=3";
        }
    }
    return bound;
}

bool tests_environment(PythonTokens condition) {
    static const Strings signs = {"version", "platform", "backend", "available", "hasattr", "type_checking", "py2",
                                  "py3",     "major",    "is_tf",   "tf2",       "tf_2",    "find_spec",     "colab"};
    for (size_t i = 0; i < condition.size(); ++i) {
        const auto word = lower(condition[i].text.substr(0, 100));
        const bool is_os_name = i + 2 < condition.size() && condition[i].is("os") && condition[i + 2].is("name");
        if (is_os_name || std::any_of(signs.begin(), signs.end(), [&](const auto& s) { return contains(word, s); })) {
            return true;
        }
    }
    return false;
}

}  // namespace tensorup
