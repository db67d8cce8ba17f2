#pragma once

#include "os/secrets.h"

// Secrets among the user's flags for Bazel or CMake.

namespace tensorup {

/// With a placeholder for each header's value, each password in an address, and the value of each --repo_env or
/// --action_env that is not plainly a build setting. Such a flag becomes one word.
Strings conceal_flags(const Strings& flags);

/// NAME for `--repo_env=NAME=VALUE` and the like, which Bazel also takes as `--repo_env=NAME`; else empty.
std::string variable_of_flag(const std::string& flag);

/// run_process with no secret among the arguments. Each goes into a variable, or a private file that lasts for the run.
Outcome run_with_private_flags(const Command& command, const RunOptions& options);

}  // namespace tensorup
