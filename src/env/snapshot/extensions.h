#pragma once

#include "base/version.h"
#include "os/files.h"

// The compiled modules that an import of TensorFlow rests on.

namespace tensorup {

/// Each is empty when the package's folder has none. Of several, one that `python` can import is taken.
fs::path tensorflow_extension(const fs::path& package, const std::optional<Version>& python);
fs::path numpy_extension(const fs::path& package, const std::optional<Version>& python);

/// False when its name is for another Python, as x.cpython-310-x86_64-linux-gnu.so is for any but 3.10.
bool is_named_for(const fs::path& extension, const std::optional<Version>& python);

/// Nothing for what is no ELF or PE file.
std::optional<std::string> arch_of(const fs::path& file);

}  // namespace tensorup
