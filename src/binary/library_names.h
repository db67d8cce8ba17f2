#pragma once

#include "base/result.h"
#include "base/strings.h"

namespace tensorup {

/// The libraries' file names that an ELF or PE file holds as whole strings in its data, sorted. That is a hint of what
/// it loads at run time, and no proof; a name that is put together in code is missed. Fails with bad-input.
Result<Strings> library_names_in(std::string_view bytes, const std::string& name);

}  // namespace tensorup
