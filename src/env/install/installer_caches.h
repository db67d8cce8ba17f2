#pragma once

#include "runner/step.h"

namespace tensorup {

/// In a cache of uv's from which files were only ever copied.
inline constexpr const char* copies_only_mark = ".tensorup-copies-only";

/// Before steps run. Closes our caches to other users if the steps have secrets, since a cache holds addresses.
/// Gives whether uv's cache may share files with some environment, whose edits it would then hand on.
Result<bool> prepare_installer_caches(const Steps& steps);

}  // namespace tensorup
