#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tensorup {

/// Values by key, in lower case and with - for _. A value of several lines has line feeds between them.
using IniSection = std::map<std::string, std::string>;

/// By section, in lower case, as Python's configparser reads them. Passes over lines that it cannot read.
std::map<std::string, IniSection> parse_ini(std::string_view text);

}  // namespace tensorup
