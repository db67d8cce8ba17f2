#pragma once

#include "inspection/roles.h"

namespace tensorup {

/// Adds what one binary needs from outside the package.
void add_needs(const InspectedBinary& binary, const OwnLibraries& own, BinaryNeeds& needs);

BinaryNeeds needs_of(const InspectedBinary& binary, const OwnLibraries& own);

/// The first Visual C++ runtime from 14.0 on that has this DLL; nothing for any other library.
std::optional<Version> first_vc_runtime_with(const std::string& library);

/// The first GCC whose libstdc++ has this GLIBCXX_ version, as far as that is known.
std::optional<Version> first_gcc_with(const Version& glibcxx);

}  // namespace tensorup
