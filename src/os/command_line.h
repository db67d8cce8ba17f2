#pragma once

#include "base/strings.h"

// Windows gives a child one string, which the child takes apart again.

namespace tensorup {

/// For a program that follows the C runtime's rules.
std::string windows_command_line(const Strings& arguments);

/// For a .cmd or .bat file, to be expanded from a variable by cmd.exe: it expands once, so a % in here stays a %.
/// Nothing when a word holds a line break, which cmd cannot pass on.
std::optional<std::string> batch_command_line(const Strings& arguments);

}  // namespace tensorup
