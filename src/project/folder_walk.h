#pragma once

#include "base/strings.h"
#include "os/files.h"

namespace tensorup {

/// Paths from the project's folder, with forward slashes, the shallowest first.
struct ProjectFiles {
    Strings code;
    Strings models;
    /// Those whose names say that they may hold requirements or versions.
    Strings others;
};

enum class Depth { top_only, all };

/// Leaves out environments, hidden folders and folders of data, and follows no link to a folder. Fails with bad-input
/// when there is more than any project has.
Result<ProjectFiles> list_project_files(const fs::path& folder, Depth depth);

bool is_code_file(std::string_view name);

}  // namespace tensorup
