#pragma once

#include "bazel/declarations.h"

namespace tensorup {

/// What a checkout's .bazelrc, and the files that it imports, say about repositories.
struct RepositorySettings {
    /// From --repo_env and --action_env.
    std::map<std::string, std::string> variables;
    std::optional<bool> modules;
    std::optional<bool> workspace;
    /// From --override_repository: folders by name.
    std::map<std::string, fs::path> overrides;
    /// Every option that takes effect, in order, with its value after "=" where it is one of the above or --config.
    Strings options;
    /// Those that the flags ask for, and that no file defines.
    Strings undefined_configs;
};

/// As `bazel build FLAGS` would take them on `os`. `more_files` are read after the checkout's. Fails with bad-input
/// for a file that cannot be read. `left_out` names a file of the
/// checkout that is about to be replaced.
Result<RepositorySettings> read_bazelrc(const fs::path& checkout, const std::vector<fs::path>& more_files,
                                        const Strings& flags, Os os, const std::string& left_out = "");

/// The words of one line, with quotes taken off and a comment left out.
Strings bazelrc_words(std::string_view line);

Text no_such_config(const RepositorySettings& settings, const fs::path& checkout);

}  // namespace tensorup
