#pragma once

#include "base/result.h"

namespace tensorup {

/// The contents of the file called `member` in a .tar.gz or .zip held in memory. Nothing is written to disk.
Result<std::string> archive_member(std::string_view bytes, const std::string& member);

}  // namespace tensorup
