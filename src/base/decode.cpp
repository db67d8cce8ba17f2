#include "base/decode.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tensorup {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view replacement = "\xEF\xBF\xBD";

/// With a `unit`, input that cannot be decoded is skipped that many bytes at a time, and marked; without, it fails.
std::optional<std::string> convert(std::string_view bytes, const char* from, const char* to, size_t unit) {
    iconv_t converter = iconv_open(to, from);
    if (reinterpret_cast<intptr_t>(converter) == -1) {
        return std::nullopt;
    }
    std::string output(bytes.size() * 4, '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = output.data();
    size_t in_left = bytes.size();
    size_t out_left = output.size();
    while (in_left > 0 && iconv(converter, &in, &in_left, &out, &out_left) == static_cast<size_t>(-1) && unit > 0) {
        const size_t skipped = std::min(unit, in_left);
        in += skipped;
        in_left -= skipped;
        out += replacement.copy(out, replacement.size());
        out_left -= replacement.size();
    }
    iconv_close(converter);
    output.resize(output.size() - out_left);
    return in_left == 0 ? std::optional(output) : std::nullopt;
}

/// glibc takes numbers above U+10FFFF for UTF-8. This spoils their first byte, so that it does not.
std::string within_unicode(std::string_view bytes) {
    std::string result(bytes);
    for (size_t i = 0; i < bytes.size(); ++i) {
        if (static_cast<unsigned char>(bytes[i]) >= 0xF4 && bytes.substr(i, 2) >= "\xF4\x90") {
            result[i] = '\xFF';
        }
    }
    return result;
}

struct Encoding {
    const char* name;
    size_t unit;
};

Encoding encoding_of(std::string_view bytes, const std::string& code_page) {
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
        return {bytes[0] == '\0' ? "UTF-32BE" : "UTF-32LE", 4};
    }
    if (bytes.starts_with("\xFF\xFE") || (bytes.size() >= 2 && bytes[0] != '\0' && bytes[1] == '\0')) {
        return {"UTF-16LE", 2};
    }
    if (bytes.starts_with("\xFE\xFF") || (bytes.size() >= 2 && bytes[0] == '\0' && bytes[1] != '\0')) {
        return {"UTF-16BE", 2};
    }
    return {convert(within_unicode(bytes), "UTF-8", "UTF-8", 0) ? "UTF-8" : code_page.c_str(), 1};
}

}  // namespace

std::string decode_text(std::string_view bytes, const std::string& code_page) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    if (bytes.starts_with(mark)) {
        bytes.remove_prefix(mark.size());
    }
    const auto [name, unit] = encoding_of(bytes, code_page);
    // A C library stripped of its converters still leaves plain files readable.
    std::string text = convert(bytes, name, "UTF-8", unit).value_or(std::string(bytes));
    return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::string printable_utf8(std::string_view bytes) {
    const bool ascii = std::all_of(bytes.begin(), bytes.end(), [](unsigned char c) { return c < 0x80; });
    const auto valid = ascii ? std::nullopt : convert(within_unicode(bytes), "UTF-8", "UTF-8", 1);
    std::string text;
    for (const char c : valid ? std::string_view(*valid) : bytes) {
        const bool control = (c >= 0 && c < ' ' && c != '\t' && c != '\n') || c == '\x7F';
        text.append(control ? replacement : std::string_view(&c, 1));
    }
    return text;
}

}  // namespace tensorup
