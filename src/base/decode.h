#pragma once

#include <string>
#include <string_view>

namespace tensorup {

/// A text file's bytes as valid UTF-8 with no byte-order mark. Takes UTF-8, UTF-16 and UTF-32 (PowerShell's `>`), and
/// reads anything else as `code_page`, as pip does.
std::string decode_text(std::string_view bytes, const std::string& code_page = "CP1252");

/// iconv's name for the UTF-16 or UTF-32 that the bytes start as; empty for anything else.
std::string wide_encoding(std::string_view bytes);

/// The bytes in one code unit of such an encoding; 1 for any other.
size_t wide_unit(std::string_view encoding);

/// The bytes as UTF-8, with U+FFFD for what is not of this encoding.
std::string decode_as(std::string_view bytes, const std::string& encoding);

/// How much of the start is valid UTF-8.
size_t valid_utf8_length(std::string_view bytes);

/// The bytes in the UTF-8 character that starts with this one.
inline size_t utf8_size(char lead) {
    const auto byte = static_cast<unsigned char>(lead);
    if (byte < 0xC0) {
        return 1;
    }
    if (byte < 0xE0) {
        return 2;
    }
    return byte < 0xF0 ? 3 : 4;
}

/// Valid UTF-8 that is safe to show: bytes that are not, and control characters other than tab and line feed, become
/// U+FFFD. For names and output that came from elsewhere.
std::string printable_utf8(std::string_view bytes);

/// The columns that it takes in a terminal.
size_t column_width(std::string_view text);

}  // namespace tensorup
