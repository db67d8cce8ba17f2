#pragma once

#include "plan/plan.h"
#include "python/layout.h"
#include "runner/step.h"

// The files that keep a later `pip install` or `uv pip install` in an environment away from the known breaks.

namespace tensorup {

/// Which of them to write.
struct Guards {
    bool constraints = false;
    bool pip_config = false;
    /// The user's own constraints files, which the environment's pip.conf would hide if it did not name them.
    Strings users_constraints;
    bool uv_wrapper = false;
    /// What the user has added to the constraints file.
    Strings users_lines;
};

/// The lines of the constraints file for one known break.
std::string constraint_lines(const KnownBreak& known);

/// Those of a constraints file that guard_files did not write.
Strings users_constraint_lines(std::string_view text);

std::vector<FileToWrite> guard_files(const Plan& plan, const Layout& layout, const Guards& guards);

}  // namespace tensorup
