#include "starlark/parse_expressions.h"

namespace tensorup::starlark {
namespace {

class StatementParser : ExpressionParser {
  public:
    using ExpressionParser::ExpressionParser;

    Node statements(Token::Type until) {
        Node block{Form::block, peek().line};
        while (!accept(until)) {
            if (accept("def")) {
                attach(block, definition());
            } else if (accept("if")) {
                attach(block, branch());
            } else if (accept("for")) {
                attach(block, loop());
            } else {
                simple_statements(block);
            }
        }
        return block;
    }

  private:
    Node suite() {
        const Level level(*this);
        expect(":");
        if (accept(Token::Type::line_end)) {
            expect(Token::Type::indent);
            return statements(Token::Type::outdent);
        }
        Node block{Form::block, peek().line};
        simple_statements(block);
        return block;
    }

    Node definition() {
        const int line = peek().line;
        const auto name = expect(Token::Type::name);
        auto function = node(Form::function, line, name, Node());
        expect("(");
        parameters(function, ")");
        function.parts[0] = suite();
        function.height += function.parts[0].height;
        return node(Form::assign, line, "", Node{Form::name, line, name}, std::move(function));
    }

    Node branch() {
        // An elif is a branch inside the else of the one before. They are joined from the end, so as not to recurse.
        std::vector<Node> chain;
        do {
            const int line = peek().line;
            auto condition = expression();
            chain.push_back(node(Form::branch, line, "", std::move(condition), suite()));
        } while (accept("elif"));
        auto otherwise = accept("else") ? suite() : Node{Form::block};
        for (; !chain.empty(); chain.pop_back()) {
            attach(chain.back(), std::move(otherwise));
            otherwise = std::move(chain.back());
        }
        return otherwise;
    }

    Node loop() {
        const int line = peek().line;
        auto targets = loop_targets();
        auto sequence = expressions();
        return node(Form::loop, line, "", std::move(targets), std::move(sequence), suite());
    }

    void simple_statements(Node& block) {
        do {
            if (!accept("pass")) {
                attach(block, simple_statement());
            }
        } while (accept(";") && peek().type != Token::Type::line_end);
        expect(Token::Type::line_end);
    }

    Node simple_statement() {
        const int line = peek().line;
        if (sees("return") || sees("break") || sees("continue")) {
            const auto word = expect(Token::Type::sign);
            const bool bare = word != "return" || peek().type == Token::Type::line_end || sees(";");
            return node(Form::jump, line, word, bare ? Node() : expressions());
        }
        if (accept("load")) {
            return load(line);
        }
        auto left = expressions();
        if (peek().type != Token::Type::sign || !peek().text.ends_with('=')) {
            return left;
        }
        auto sign = expect(Token::Type::sign);
        sign.pop_back();
        return node(Form::assign, line, sign, std::move(left), expressions());
    }

    Node load(int line) {
        expect("(");
        auto result = node(Form::load, line, expect(Token::Type::text));
        while (accept(",") && !sees(")")) {
            auto symbol = argument();
            const auto& name = symbol.parts[0].value;
            if (!name.is(Kind::text)) {
                unexpected();
            }
            if (symbol.text.empty()) {
                symbol.text = name.text();
            }
            attach(result, std::move(symbol));
        }
        expect(")");
        return result;
    }
};

}  // namespace

Node parse(std::string_view source) {
    return StatementParser(tokenize(source)).statements(Token::Type::end);
}

}  // namespace tensorup::starlark
