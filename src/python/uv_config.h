#pragma once

#include "os/files.h"

namespace tensorup {

/// What the user has set in uv's own files, as far as it bears on how tensorup calls uv.
struct UvConfig {
    bool has_default_index = false;
};

/// `files` go from the weakest to the strongest. One that cannot be read counts as empty: uv will say what is wrong.
UvConfig read_uv_config(const std::vector<fs::path>& files);

}  // namespace tensorup
