#pragma once

#include "project/codebase.h"
#include "project/folder_walk.h"

namespace tensorup {

/// Reads the manifests of the shallowest folder that has any. Of those that name one package, the first counts.
Result<> read_found_manifests(const ProjectFiles& files, Codebase& codebase);

/// Lays one more manifest under those that were read.
void merge_manifest(Project more, Codebase& codebase);

/// Whether read_project can tell its format from this name.
bool is_manifest_name(std::string_view name);

}  // namespace tensorup
