#pragma once

#include "source/build/setup.h"

namespace tensorup {

/// Everything that can be told before a build starts, all at once, without the plan's own findings. It writes only
/// into the work folder.
Findings check_build(const BuildOptions& options, const BuildSetup& setup, const Catalog& catalog,
                     const Recipes& recipes);

// Its parts.

/// Memory, disk, paths and rights.
Findings check_build_resources(const BuildOptions& options, const BuildSetup& setup);

/// Programs, headers and Python packages.
Findings check_build_tools(const BuildOptions& options, const BuildSetup& setup);

/// Starts Bazel and the compilers, and asks the remote servers.
Findings try_build_tools(const BuildOptions& options, const BuildSetup& setup, const Strings& bazel_options,
                         const Catalog& catalog, const Recipes& recipes);

/// Whether the servers answer, and whether this Bazel can work with them. `scratch` is an empty folder.
Findings check_remote(const BuildOptions& options, const BuildSetup& setup, const Strings& bazel_options,
                      const fs::path& scratch);

}  // namespace tensorup
