#pragma once

#include "cli/arguments.h"
#include "cli/console.h"

namespace tensorup {

/// What will be undone of a killed run, and what will stay. Empty if there was none.
std::string leftover_text(const Installation& proposed, const TextReport& text);

Result<> ask_to_undo(const Installation& proposed, const Arguments& arguments, const Console& console);

}  // namespace tensorup
