#include "starlark/parse_expressions.h"

#include "base/decode.h"
#include "messages/starlark.h"

namespace tensorup::starlark {
namespace {

constexpr int strength_of_not = 3;
constexpr int strength_of_unary = 11;

/// How tightly a binary operator binds; 0 for any other sign.
int strength(const std::string& sign) {
    static const std::unordered_map<std::string, int> strengths = {
        {"or", 1}, {"and", 2}, {"==", 4},  {"!=", 4}, {"<", 4},  {">", 4},   {"<=", 4},
        {">=", 4}, {"in", 4},  {"not", 4}, {"|", 5},  {"^", 6},  {"&", 7},   {"<<", 8},
        {">>", 8}, {"+", 9},   {"-", 9},   {"*", 10}, {"/", 10}, {"//", 10}, {"%", 10}};
    const auto found = strengths.find(sign);
    return found == strengths.end() ? 0 : found->second;
}

/// One too large for 64 bits is unknown.
Value integer_literal(const std::string& spelling) {
    const auto prefix = lower(spelling.substr(0, 2));
    const int base = prefix == "0x" ? 16 : (prefix == "0o" ? 8 : (prefix == "0b" ? 2 : 0));
    const auto number = base != 0 ? parse_integer(spelling.substr(2), base)
                                  : parse_integer(spelling, spelling.starts_with('0') ? 8 : 10);
    return number ? Value(static_cast<int64_t>(*number)) : Value::unknown();
}

}  // namespace

ExpressionParser::Level::Level(ExpressionParser& parser) : depth_(parser.depth_) {
    if (++depth_ > deepest_nesting) {
        throw SyntaxError{parser.peek().line, msg::starlark::too_deep()};
    }
}

bool ExpressionParser::sees(std::string_view sign, size_t ahead) const {
    return peek(ahead).type == Token::Type::sign && peek(ahead).text == sign;
}

bool ExpressionParser::accept(std::string_view sign) {
    return sees(sign) && accept(Token::Type::sign);
}

bool ExpressionParser::accept(Token::Type type) {
    const bool found = peek().type == type;
    next_ += found ? 1 : 0;
    return found;
}

void ExpressionParser::expect(std::string_view sign) {
    if (!accept(sign)) {
        unexpected();
    }
}

std::string ExpressionParser::expect(Token::Type type) {
    const auto& token = peek();
    if (!accept(type)) {
        unexpected();
    }
    return token.text;
}

void ExpressionParser::unexpected() const {
    const auto& [type, text, line] = peek();
    if (type == Token::Type::indent || type == Token::Type::outdent) {
        throw SyntaxError{line, msg::starlark::bad_indentation()};
    }
    throw SyntaxError{line, type == Token::Type::line_end || type == Token::Type::end
                                ? msg::starlark::cut_short()
                                : msg::starlark::unexpected({.word = printable_utf8(text.substr(0, 40))})};
}

void ExpressionParser::attach(Node& parent, Node part) {
    parent.height = std::max(parent.height, part.height + 1);
    if (parent.height > tallest_tree) {
        throw SyntaxError{parent.line, msg::starlark::too_deep()};
    }
    parent.parts.push_back(std::move(part));
}

Node ExpressionParser::expressions() {
    auto first = expression();
    if (!sees(",")) {
        return first;
    }
    auto tuple = node(Form::tuple, peek().line, "", std::move(first));
    while (accept(",") && peek().type != Token::Type::line_end && !sees("=") && !sees("]") && !sees(":")) {
        attach(tuple, expression());
    }
    return tuple;
}

Node ExpressionParser::expression() {
    const Level level(*this);
    const int line = peek().line;
    if (accept("lambda")) {
        auto function = node(Form::function, line, "lambda", Node());
        parameters(function, ":");
        function.parts[0] = node(Form::jump, line, "return", expression());
        function.height += function.parts[0].height;
        return function;
    }
    auto value = operation(1);
    if (!accept("if")) {
        return value;
    }
    auto condition = operation(1);
    expect("else");
    return node(Form::choice, line, "", std::move(condition), std::move(value), expression());
}

Node ExpressionParser::operation(int weakest) {
    auto left = operand();
    while (peek().type == Token::Type::sign && strength(peek().text) >= weakest) {
        const int line = peek().line;
        auto sign = expect(Token::Type::sign);
        if (sign == "not") {
            expect("in");
        }
        auto right = operation(strength(sign) + 1);
        left = node(Form::binary, line, sign == "not" ? "not in" : sign, std::move(left), std::move(right));
    }
    return left;
}

Node ExpressionParser::operand() {
    const int line = peek().line;
    if (sees("not") || sees("-") || sees("+") || sees("~")) {
        const Level level(*this);
        const auto sign = expect(Token::Type::sign);
        return node(Form::unary, line, sign, operation(sign == "not" ? strength_of_not : strength_of_unary));
    }
    auto value = atom();
    while (true) {
        if (accept(".")) {
            value = node(Form::dot, line, expect(Token::Type::name), std::move(value));
        } else if (accept("[")) {
            value = subscript(std::move(value));
        } else if (accept("(")) {
            value = node(Form::call, line, "", std::move(value));
            for (bool more = true; more && !sees(")"); more = accept(",")) {
                attach(value, argument());
            }
            expect(")");
        } else {
            return value;
        }
    }
}

Node ExpressionParser::atom() {
    const auto& token = peek();
    if (accept(Token::Type::name)) {
        return {Form::name, token.line, token.text};
    }
    if (accept(Token::Type::text)) {
        // The first releases of Bazel join strings that follow each other.
        auto text = token.text;
        while (peek().type == Token::Type::text) {
            text += expect(Token::Type::text);
        }
        return {Form::literal, token.line, "", {}, std::move(text)};
    }
    // Nothing that names an archive is computed with fractions.
    if (accept(Token::Type::integer) || accept(Token::Type::fraction)) {
        return {Form::literal, token.line, "", {}, integer_literal(token.text)};
    }
    if (accept("[")) {
        return collection(Form::list, "]");
    }
    if (accept("{")) {
        return collection(Form::dict, "}");
    }
    expect("(");
    return collection(Form::tuple, ")");
}

Node ExpressionParser::subscript(Node object) {
    const int line = peek().line;
    auto start = sees(":") ? Node() : expression();
    if (sees(",")) {
        start = node(Form::tuple, line, "", std::move(start));
        while (accept(",") && !sees("]")) {
            attach(start, expression());
        }
    }
    auto result = node(sees(":") ? Form::slice : Form::index, line, "", std::move(object), std::move(start));
    while (result.form == Form::slice && result.parts.size() < 4) {
        attach(result, accept(":") && !sees(":") && !sees("]") ? expression() : Node());
    }
    expect("]");
    return result;
}

Node ExpressionParser::collection(Form form, std::string_view close) {
    Node result{form, peek().line};
    for (bool more = true; more && !sees(close); more = accept(",")) {
        auto item = expression();
        if (form == Form::dict) {
            expect(":");
            item = node(Form::tuple, result.line, "", std::move(item), expression());
        }
        if (result.parts.empty() && (form == Form::tuple ? sees(")") : sees("for"))) {
            result = form == Form::tuple ? std::move(item) : comprehension(std::move(item), close == "]" ? "[" : "{");
            break;
        }
        attach(result, std::move(item));
    }
    expect(close);
    return result;
}

Node ExpressionParser::comprehension(Node item, std::string opening) {
    const int line = item.line;
    auto result = node(Form::comprehension, line, std::move(opening), std::move(item));
    while (sees("for") || sees("if")) {
        if (accept("if")) {
            attach(result, node(Form::if_clause, line, "", operation(1)));
            continue;
        }
        expect("for");
        auto targets = loop_targets();
        attach(result, node(Form::for_clause, line, "", std::move(targets), operation(1)));
    }
    return result;
}

Node ExpressionParser::loop_targets() {
    auto targets = operand();
    if (sees(",")) {
        targets = node(Form::tuple, peek().line, "", std::move(targets));
        while (accept(",") && !sees("in")) {
            attach(targets, operand());
        }
    }
    expect("in");
    return targets;
}

Node ExpressionParser::argument() {
    const int line = peek().line;
    std::string name;
    if (sees("*") || sees("**")) {
        name = expect(Token::Type::sign);
    } else if (sees("=", 1)) {
        name = expect(Token::Type::name);
        expect("=");
    }
    return node(Form::argument, line, name, expression());
}

void ExpressionParser::parameters(Node& function, std::string_view until) {
    for (bool more = true; more && !sees(until); more = accept(",")) {
        auto name = sees("*") || sees("**") ? expect(Token::Type::sign) : "";
        if (name != "*" || !sees(",")) {
            name += expect(Token::Type::name);
        }
        attach(function, node(Form::parameter, function.line, name, accept("=") ? expression() : Node()));
    }
    expect(until);
}

}  // namespace tensorup::starlark
