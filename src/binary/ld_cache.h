#pragma once

#include <map>
#include <string>

namespace tensorup {

/// The x86-64 libraries of an ld.so.cache, by name. None when it is damaged, as ld.so then goes on without it.
std::map<std::string, std::string> parse_ld_cache(std::string_view bytes);

}  // namespace tensorup
