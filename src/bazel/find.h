#pragma once

#include "bazel/declarations.h"

namespace tensorup {

/// The file at the top of `checkout` that Bazel takes for WORKSPACE; empty when there is none.
std::string workspace_file(const fs::path& checkout, bool with_modules);

/// All that the checkout declares, and all that the downloads at hand declare in turn. It runs no program, writes
/// nothing and never fails: what it cannot follow is among `unresolved`.
Declarations find_declarations(const WorkspaceInputs& inputs, Contents& contents);

/// The part of that which the text of a MODULE.bazel.lock gives.
Declarations read_lock_file(std::string_view text, Contents& contents);

}  // namespace tensorup
