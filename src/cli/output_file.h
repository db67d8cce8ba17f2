#pragma once

#include "os/files.h"

// Exports and pages. Their last line holds a checksum, which shows whether anyone has changed them since.

namespace tensorup {

/// Fails with bad-input unless the file is not there, is empty, or is just as write_output_file left it.
Result<> check_output_file(const fs::path& file);

enum class CommentStyle { hash, html };

/// Checks again, since a long build may lie between the two calls.
Result<> write_output_file(const fs::path& file, const std::string& content, CommentStyle style);

}  // namespace tensorup
