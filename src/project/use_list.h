#pragma once

#include "project/code.h"
#include "project/python_tokens.h"

namespace tensorup {

/// Gathers a file's uses, and follows its blocks to tell how much each one is needed.
class UseList {
  public:
    /// Before each statement. Closes the blocks that end there.
    void begin_statement(size_t indent, PythonTokens statement);

    /// After the head of a block, up to its colon, has been read.
    void open_block(size_t indent, PythonTokens head);

    /// It gets the need of the current block, unless it has a lesser one. Gives its position.
    size_t add(Use use);

    /// As far as is known by now.
    Use::Need need_at(size_t position) const { return uses_[position].need; }
    Use::Need current_need() const { return blocks_.empty() ? Use::Need::always : blocks_.back().need; }

    /// How many functions are open.
    size_t function_depth() const { return blocks_.empty() ? 0 : blocks_.back().functions; }

    std::vector<Use> finish();

  private:
    struct Block {
        enum class Kind { other, condition, attempt, handler };

        size_t indent = 0;
        Kind kind = Kind::other;
        Use::Need need = Use::Need::always;
        size_t functions = 0;
        /// Of a condition: it or an earlier branch looks at the environment.
        bool tests_environment = false;
        /// Of `try` and its handlers: where the uses of the `try` begin and end, and its size in statements.
        size_t first_use = 0;
        size_t end_use = 0;
        size_t first_statement = 0;
        bool forgives = false;
    };

    void close_block();
    void forgive(const Block& handler);

    std::vector<Use> uses_;
    std::vector<Block> blocks_;
    /// The one that an `else` or `except` would go on from.
    Block last_closed_;
    size_t statements_ = 0;
};

}  // namespace tensorup
