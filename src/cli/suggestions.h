#pragma once

#include "base/finding.h"
#include "cli/grammar.h"

namespace tensorup {

// Usage errors, with what was probably meant.

/// `command` is null for a word before any command.
Finding unexpected_word(const std::string& word, const CommandForm* command, const Grammar& grammar);

Finding wrong_choice(const std::string& value, const Strings& choices);

}  // namespace tensorup
