#pragma once

#include "base/strings.h"

namespace tensorup {

/// The shortest literal that the prefilter can look for.
inline constexpr size_t shortest_literal = 5;

/// Sets of lower-case texts such that whatever matches the regular expression holds one text of every set. Quotes and
/// slashes, which stand for several characters each, are in none.
std::vector<Strings> required_literals(std::string_view pattern);

}  // namespace tensorup
