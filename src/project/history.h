#pragma once

#include <map>

#include "base/date.h"
#include "os/files.h"

namespace tensorup {

struct History {
    /// By path from the folder. A move is no change, and neither is a bot's commit.
    std::map<std::string, Date> last_changes;
    /// Whether the commits are spread over time, unlike those of a shallow clone or of one upload.
    bool is_spread = false;
};

/// Empty without git, or outside a repository. No program that the repository's settings name is run.
History read_history(const fs::path& folder);

}  // namespace tensorup
