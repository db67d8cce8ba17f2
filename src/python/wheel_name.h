#pragma once

#include "base/platform.h"
#include "base/range.h"

namespace tensorup {

/// What a wheel's file name promises.
struct WheelName {
    std::string package;  ///< Normalised.
    Version version;
    Range pythons;
    std::string platform;     ///< The tag as written.
    std::vector<Os> systems;  ///< Those whose x86-64 form it is for.
    std::optional<Version> glibc;
};

/// Takes a file name, a path or a URL.
std::optional<WheelName> parse_wheel_name(std::string_view location);

}  // namespace tensorup
