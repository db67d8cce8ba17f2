#include <unistd.h>

#include "os/system.h"
#include "os/terminal.h"

namespace tensorup {

Strings program_arguments(int argc, char** argv) {
    return {argv + 1, argv + argc};
}

bool is_terminal(StandardStream stream) {
    return isatty(static_cast<int>(stream)) == 1;
}

bool enable_colour(StandardStream stream) {
    return is_terminal(stream) && variable("TERM") != "dumb";
}

bool write_to(StandardStream stream, std::string_view text) {
    while (!text.empty()) {
        const auto count = write(static_cast<int>(stream), text.data(), text.size());
        if (count < 0 && errno != EINTR) {
            return false;
        }
        text.remove_prefix(count < 0 ? 0 : static_cast<size_t>(count));
    }
    return true;
}

std::optional<std::string> read_input_line() {
    constexpr size_t longest = 4096;
    std::string line;
    for (char c = 0; line.size() < longest && read(STDIN_FILENO, &c, 1) == 1; line += c) {
        if (c == '\n') {
            return line;
        }
    }
    return line.empty() ? std::nullopt : std::optional(line);
}

}  // namespace tensorup
