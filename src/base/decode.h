#pragma once

#include <string>
#include <string_view>

namespace tensorup {

/// A text file's bytes as valid UTF-8 with no byte-order mark. Takes UTF-8, UTF-16 and UTF-32 (PowerShell's `>`), and
/// reads anything else as Windows-1252, which keeps the ASCII of every code page.
std::string decode_text(std::string_view bytes);

/// Valid UTF-8 that is safe to show: bytes that are not, and control characters other than tab and line feed, become
/// U+FFFD. For names and output that came from elsewhere.
std::string printable_utf8(std::string_view bytes);

}  // namespace tensorup
