#pragma once

#include <string>
#include <string_view>

namespace tensorup {

/// A text file's bytes as valid UTF-8 with no byte-order mark. Takes UTF-8, UTF-16 and UTF-32 (PowerShell's `>`), and
/// reads anything else as `code_page`. Windows-1252 keeps the ASCII of every other one.
std::string decode_text(std::string_view bytes, const std::string& code_page = "CP1252");

/// Valid UTF-8 that is safe to show: bytes that are not, and control characters other than tab and line feed, become
/// U+FFFD. For names and output that came from elsewhere.
std::string printable_utf8(std::string_view bytes);

}  // namespace tensorup
