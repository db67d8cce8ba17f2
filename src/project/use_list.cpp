#include "project/use_list.h"

#include <set>
#include <tuple>

#include "project/python_syntax.h"

namespace tensorup {
namespace {

// Python's own limit is 100.
constexpr size_t deepest_block = 200;
// A `try` with a catch-all around more than this guards a whole program, and not one name.
constexpr size_t longest_attempt = 8;

bool has_any_word(PythonTokens tokens, std::initializer_list<std::string_view> words) {
    return std::any_of(tokens.begin(), tokens.end(), [&](const PythonToken& token) {
        return token.kind == PythonToken::Kind::name && has(words, token.text);
    });
}

}  // namespace

void UseList::begin_statement(size_t indent, PythonTokens statement) {
    last_closed_ = {};
    while (!blocks_.empty() && blocks_.back().indent >= indent) {
        close_block();
    }
    ++statements_;
    // A function that stops for a missing import is the usual home of an optional feature.
    if (!blocks_.empty() && function_depth() == 0 && has_any_word(statement, {"raise", "exit", "quit"})) {
        blocks_.back().forgives = false;
    }
}

void UseList::open_block(size_t indent, PythonTokens head) {
    Block block{.indent = indent, .need = current_need(), .functions = function_depth()};
    const auto lessen = [&](Use::Need need) { block.need = std::max(block.need, need); };
    if (head[0].is("def")) {
        ++block.functions;
        lessen(Use::Need::sometimes);
    } else if (head[0].is("if") || head[0].is("elif") || head[0].is("else")) {
        block.kind = Block::Kind::condition;
        block.tests_environment = tests_environment(head) || (!head[0].is("if") && last_closed_.tests_environment);
        if (!has_any_word(head, {"__name__"})) {
            lessen(block.tests_environment ? Use::Need::optional : Use::Need::sometimes);
        }
    } else if (head[0].is("try")) {
        block.kind = Block::Kind::attempt;
        block.first_use = uses_.size();
        block.first_statement = statements_;
    } else if (head[0].is("except") && last_closed_.kind >= Block::Kind::attempt) {
        block.kind = Block::Kind::handler;
        block.first_use = last_closed_.first_use;
        block.end_use = last_closed_.kind == Block::Kind::attempt ? uses_.size() : last_closed_.end_use;
        block.first_statement = last_closed_.first_statement;
        const bool catches_all = head.size() == 1 || has_any_word(head, {"Exception", "BaseException", "TypeError"});
        block.forgives = has_any_word(head, {"ImportError", "ModuleNotFoundError", "AttributeError", "NameError"}) ||
                         (catches_all && statements_ - block.first_statement <= longest_attempt);
        lessen(Use::Need::optional);
    }
    if (blocks_.size() < deepest_block) {
        blocks_.push_back(block);
    }
}

void UseList::close_block() {
    last_closed_ = blocks_.back();
    blocks_.pop_back();
    if (last_closed_.forgives) {
        forgive(last_closed_);
        last_closed_.first_use = last_closed_.end_use = uses_.size();
    }
}

void UseList::forgive(const Block& handler) {
    // Where both ways import from one package, that package is needed either way.
    std::set<std::string> in_handler;
    for (size_t i = handler.end_use; i < uses_.size(); ++i) {
        if (uses_[i].kind == Use::Kind::module) {
            in_handler.emplace(uses_[i].top_module());
        }
    }
    for (size_t i = handler.first_use; i < handler.end_use; ++i) {
        const std::string top(uses_[i].top_module());
        if (uses_[i].kind == Use::Kind::module && !top.empty() && in_handler.erase(top) > 0) {
            uses_.push_back({.name = top, .need = uses_[i].need, .line = uses_[i].line});
        }
        uses_[i].need = Use::Need::optional;
    }
}

size_t UseList::add(Use use) {
    use.need = std::max(use.need, current_need());
    uses_.push_back(std::move(use));
    return uses_.size() - 1;
}

std::vector<Use> UseList::finish() {
    while (!blocks_.empty()) {
        close_block();
    }
    std::sort(uses_.begin(), uses_.end(), [](const Use& a, const Use& b) {
        return std::tie(a.name, a.kind, a.need, a.line) < std::tie(b.name, b.kind, b.need, b.line);
    });
    const auto is_same = [](const Use& a, const Use& b) { return a.name == b.name && a.kind == b.kind; };
    std::vector<Use> once(std::make_move_iterator(uses_.begin()),
                          std::make_move_iterator(std::unique(uses_.begin(), uses_.end(), is_same)));
    std::stable_sort(once.begin(), once.end(), [](const Use& a, const Use& b) { return a.line < b.line; });
    return once;
}

}  // namespace tensorup
