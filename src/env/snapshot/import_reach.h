#pragma once

#include <set>

#include "os/files.h"

namespace tensorup {

/// The modules that `import tensorflow` cannot avoid, by their dotted names: those that TensorFlow's own files import
/// at their top level, outside any `try` or `if`. Other packages' files are not followed. This reads a thousand files,
/// so it is for when something is known to be missing.
std::set<std::string> unavoidable_imports(const fs::path& package);

/// "tensorflow.python.ops" for tensorflow/python/ops/__init__.py, and for the same below tensorflow_core.
std::string module_name_of(std::string_view path);

}  // namespace tensorup
