#pragma once

#include "project/codebase.h"
#include "project/folder_walk.h"

namespace tensorup {

/// Fills in the codebase's files, own modules and dates. With `named` scripts or notebooks, it reads only those and
/// what they import.
Result<> read_code_files(const ProjectFiles& files, const Strings& named, const ProjectKnowledge& known,
                         Codebase& codebase);

}  // namespace tensorup
