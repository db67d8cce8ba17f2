#include "os/child_output.h"

namespace tensorup {

void ChildOutput::add(std::string_view piece, const RunOptions& options) {
    constexpr size_t kept_output = 4U << 20U;
    text_.append(piece);
    if (text_.size() > 2 * kept_output) {
        text_.erase(0, text_.size() - kept_output);
    }
    pass_lines(piece, options);
}

std::string ChildOutput::finish(const RunOptions& options) {
    pass_lines("\n", options);
    return std::move(text_);
}

void ChildOutput::pass_lines(std::string_view piece, const RunOptions& options) {
    constexpr size_t longest_line = 1U << 16U;
    for (const char c : options.on_line ? piece : "") {
        if (c != '\n' && c != '\r') {
            line_.append(line_.size() < longest_line ? 1 : 0, c);
        } else if (!line_.empty()) {
            options.on_line(line_);
            line_.clear();
        }
    }
}

}  // namespace tensorup
