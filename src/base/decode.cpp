#include "base/decode.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>

namespace tensorup {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view replacement = "\xEF\xBF\xBD";

/// The size of the character at the start, by table 3-7 of the Unicode standard; 0 if it is none.
size_t valid_character(std::string_view bytes) {
    const auto byte = [&](size_t i) { return static_cast<unsigned char>(bytes[i]); };
    const unsigned char lead = byte(0);
    const size_t size = utf8_size(bytes[0]);
    if (lead < 0x80) {
        return 1;
    }
    if (lead < 0xC2 || lead > 0xF4 || size > bytes.size()) {
        return 0;
    }
    const unsigned char low = lead == 0xE0 ? 0xA0 : (lead == 0xF0 ? 0x90 : 0x80);
    const unsigned char high = lead == 0xED ? 0x9F : (lead == 0xF4 ? 0x8F : 0xBF);
    bool valid = byte(1) >= low && byte(1) <= high;
    for (size_t i = 2; i < size; ++i) {
        valid = valid && byte(i) >> 6U == 2;
    }
    return valid ? size : 0;
}

/// Goes on from `at` over ASCII, so many words at a time. With one, it stops at the very byte, short of the last few.
template <size_t Words>
size_t skip_ascii(std::string_view bytes, size_t at) {
    for (std::array<uint64_t, Words> words{}; at + sizeof words <= bytes.size(); at += sizeof words) {
        std::memcpy(words.data(), bytes.data() + at, sizeof words);
        const uint64_t high =
            std::accumulate(words.begin(), words.end(), uint64_t{0}, std::bit_or()) & 0x8080808080808080U;
        if (high != 0) {
            return at + (Words == 1 && std::endian::native == std::endian::little ? std::countr_zero(high) / 8 : 0);
        }
    }
    return at;
}

std::string repaired_utf8(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const size_t valid = valid_utf8_length(bytes);
        text.append(bytes.substr(0, valid)).append(valid < bytes.size() ? replacement : "");
        bytes.remove_prefix(std::min(valid + 1, bytes.size()));
    }
    return text;
}

}  // namespace

size_t valid_utf8_length(std::string_view bytes) {
    size_t at = 0;
    for (size_t size = 1; at < bytes.size() && size > 0;) {
        size = valid_character(bytes.substr(at));
        at = skip_ascii<1>(bytes, skip_ascii<4>(bytes, at + size));
    }
    return at;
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
    return encoding.starts_with("UTF-32") ? 4 : (encoding.starts_with("UTF-16") ? 2 : 1);
}

std::optional<std::string> decode_as(std::string_view bytes, const std::string& encoding) {
    if (encoding == "UTF-8") {
        return repaired_utf8(bytes);
    }
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(converter) == -1) {
        return std::nullopt;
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
    auto encoding = wide_encoding(bytes);
    if (encoding.empty()) {
        encoding = valid_utf8_length(bytes) == bytes.size() ? "UTF-8" : code_page;
    }
    // A C library stripped of its converters still leaves plain files readable.
    std::string text = decode_as(bytes, encoding).value_or(std::string(bytes));
    return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::string printable_utf8(std::string_view bytes) {
    std::string text;
    const auto valid = repaired_utf8(bytes);
    for (std::string_view rest = valid; !rest.empty(); rest.remove_prefix(utf8_size(rest[0]))) {
        const auto character = rest.substr(0, utf8_size(rest[0]));
        // The C0 controls, DEL, and the C1 controls, of which U+009B starts an escape sequence.
        const bool control = (character < " " && character != "\t" && character != "\n") ||
                             (character >= "\x7F" && character <= "\u009F");
        text.append(control ? replacement : character);
    }
    return text;
}

}  // namespace tensorup
