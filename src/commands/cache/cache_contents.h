#pragma once

#include "os/files.h"

// TENSORUP_CACHE may name a folder that holds other things too. These tell what tensorup and its tools put there, each
// entry by its name and what is in it.

namespace tensorup {

/// In the folder tools, uv, pip or conda of cache_folder().
std::vector<fs::path> installer_cache_entries(const std::string& part);

/// In its folder build: work folders, the builds' Pythons, Bazel's own files, and wheels that were built for `install`.
/// A fetched source is not among them, since it may hold the user's edits.
std::vector<fs::path> build_cache_entries();

}  // namespace tensorup
