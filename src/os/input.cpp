#include "os/input.h"

#include <cerrno>
#include <fstream>
#include <memory>

#include "messages/os.h"
#include "os/entries.h"
#include "os/terminal.h"

namespace tensorup {
namespace {

Finding cannot_read(const fs::path& file, int number) {
    const auto reason = std::generic_category().message(number != 0 ? number : EIO);
    return error(Cause::bad_input, msg::os::cannot_read({.path = to_utf8(file), .reason = reason}));
}

size_t take_from(std::string_view& bytes, std::span<char> buffer) {
    const size_t count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
}

}  // namespace

Result<Input> file_input(const fs::path& file) {
    if (is_folder(file)) {
        return fail(cannot_read(file, EISDIR));
    }
    const auto stream = std::make_shared<std::ifstream>(for_system(file), std::ios::binary);
    if (!*stream) {
        return fail(cannot_read(file, errno));
    }
    return [stream, file](std::span<char> buffer) -> Result<size_t> {
        stream->read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
        return stream->bad() ? fail(cannot_read(file, errno)) : Result<size_t>(stream->gcount());
    };
}

Input standard_input() {
    // A terminal gives its end only once, and would wait again if asked.
    return [pending = std::string(), at = size_t(0), ended = false](std::span<char> buffer) mutable -> Result<size_t> {
        if (at == pending.size() && !ended) {
            pending = read_input();
            at = 0;
            ended = pending.empty();
        }
        const size_t count = pending.copy(buffer.data(), buffer.size(), at);
        at += count;
        return count;
    };
}

Input memory_input(std::string_view bytes) {
    return [bytes](std::span<char> buffer) mutable -> Result<size_t> { return take_from(bytes, buffer); };
}

}  // namespace tensorup
