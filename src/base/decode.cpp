#include "base/decode.h"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>

namespace tensorup {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view replacement = "\xEF\xBF\xBD";

/// Takes the first character off. Gives -1, and takes one byte, where there is no valid one.
int32_t next_character(std::string_view& bytes) {
    int32_t character = -1;
    const auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(bytes.data()), std::ssize(bytes), &character);
    bytes.remove_prefix(static_cast<size_t>(std::max<utf8proc_ssize_t>(size, 1)));
    return character;
}

}  // namespace

size_t valid_utf8_length(std::string_view bytes) {
    // Logs are mostly ASCII, which the compiler passes over a vector at a time.
    constexpr size_t stride = 32;
    for (auto rest = bytes; !rest.empty();) {
        unsigned char any = rest.size() < stride ? 0x80 : 0;
        for (size_t i = 0; rest.size() >= stride && i < stride; ++i) {
            any |= static_cast<unsigned char>(rest[i]);
        }
        if (any < 0x80) {
            rest.remove_prefix(stride);
            continue;
        }
        for (const auto end = rest.size() - std::min(stride, rest.size()); rest.size() > end;) {
            const auto at = bytes.size() - rest.size();
            if (static_cast<unsigned char>(rest[0]) < 0x80) {
                rest.remove_prefix(1);
            } else if (next_character(rest) < 0) {
                return at;
            }
        }
    }
    return bytes.size();
}

std::string wide_encoding(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
        return bytes[0] == '\0' ? "UTF-32BE" : "UTF-32LE";
    }
    // With no byte-order mark, it shows in the zeros that ASCII has.
    const auto head = bytes.substr(0, 256);
    const bool unmarked =
        head.size() >= 2 && static_cast<size_t>(std::count(head.begin(), head.end(), '\0')) * 8 >= head.size();
    if (bytes.starts_with("\xFF\xFE") || (unmarked && bytes[0] != '\0' && bytes[1] == '\0')) {
        return "UTF-16LE";
    }
    if (bytes.starts_with("\xFE\xFF") || (unmarked && bytes[0] == '\0' && bytes[1] != '\0')) {
        return "UTF-16BE";
    }
    return "";
}

size_t wide_unit(std::string_view encoding) {
    if (encoding.starts_with("UTF-32")) {
        return 4;
    }
    return encoding.starts_with("UTF-16") ? 2 : 1;
}

std::string decode_as(std::string_view bytes, const std::string& encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(converter) == -1) {
        return printable_utf8(bytes);
    }
    std::string output(bytes.size() * 4, '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = output.data();
    size_t in_left = bytes.size();
    size_t out_left = output.size();
    while (in_left > 0 && iconv(converter, &in, &in_left, &out, &out_left) == static_cast<size_t>(-1)) {
        const size_t skipped = std::min(wide_unit(encoding), in_left);
        in += skipped;
        in_left -= skipped;
        out += replacement.copy(out, replacement.size());
        out_left -= replacement.size();
    }
    iconv_close(converter);
    output.resize(output.size() - out_left);
    return output;
}

std::string decode_text(std::string_view bytes, const std::string& code_page) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    if (bytes.starts_with(mark)) {
        bytes.remove_prefix(mark.size());
    }
    const auto encoding = wide_encoding(bytes);
    if (encoding.empty() && valid_utf8_length(bytes) == bytes.size()) {
        return std::string(bytes);
    }
    std::string text = decode_as(bytes, encoding.empty() ? code_page : encoding);
    return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::string printable_utf8(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const auto before = bytes;
        const auto character = next_character(bytes);
        // These include the C1 controls, of which U+009B starts an escape sequence.
        const bool is_safe = character == '\t' || character == '\n' ||
                             (character >= 0 && utf8proc_category(character) != UTF8PROC_CATEGORY_CC);
        text.append(is_safe ? before.substr(0, before.size() - bytes.size()) : replacement);
    }
    return text;
}

size_t column_width(std::string_view text) {
    size_t width = 0;
    while (!text.empty()) {
        width += static_cast<size_t>(utf8proc_charwidth(next_character(text)));
    }
    return width;
}

}  // namespace tensorup
