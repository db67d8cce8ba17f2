#pragma once

#include "base/strings.h"
#include "os/input.h"

namespace tensorup {

/// Some whole lines of a log, as UTF-8. Only a line longer than a block is cut, and its pieces overlap.
struct Block {
    std::string text;
    /// How much of the start was also the end of the block before.
    size_t repeated = 0;
};

/// Reads a log in blocks of a bounded size, whatever it was saved as: compressed, UTF-16, UTF-32 or a code page.
class LogReader {
  public:
    static constexpr size_t block_size = 256U << 10U;

    explicit LogReader(Input input) : input_(std::move(input)) {}
    LogReader(const LogReader&) = delete;
    LogReader& operator=(const LogReader&) = delete;

    /// False at the end. Fails with bad-input on what is no text.
    Result<bool> next(Block& block);

    /// Whether it was compressed, and ended before it should.
    bool was_cut_short() const { return cut_short_; }

  private:
    Result<> start();
    Result<> fill();

    Input input_;

    bool cut_short_ = false;
    std::string buffer_;
    std::string wide_encoding_;
    std::string undecoded_;
    size_t overlap_ = 0;
    bool started_ = false;
    bool ended_ = false;
    bool only_returns_ = false;
};

}  // namespace tensorup
