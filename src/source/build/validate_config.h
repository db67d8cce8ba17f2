#pragma once

#include "source/checkout/values.h"

// configure.py accepts nonsense with status 0: it takes a default in place of an answer that it does not like, or
// writes nothing at all. CMake lets a project overrule what it was given.

namespace tensorup {

/// Holds the text of .tf_configure.bazelrc against the answers that were given.
Result<> check_configured_rc(std::string_view rc, const BuildValues& values);

/// Holds the text of CMakeCache.txt against the settings that were given.
Result<> check_cmake_cache(std::string_view cache, const BuildValues& values);

}  // namespace tensorup
