#pragma once

#include <string>

namespace tensorup {

/// Makes `text` valid UTF-8. One log may mix two encodings, since Bazel writes UTF-8 and cl the system's code page, so
/// only the lines that are not UTF-8 are decoded.
void decode_legacy_lines(std::string& text);

}  // namespace tensorup
