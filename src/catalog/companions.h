#pragma once

#include <map>

#include "base/platform.h"
#include "base/range.h"
#include "base/strings.h"

namespace tensorup {

class Entry;

/// companions.toml
struct Companion {
    std::string name;
    std::map<Version, Range> fits;
    std::optional<Version> same;
    Range always;
    std::optional<Range> none;
    Range windows;
    Strings also;

    /// Those that work with this TensorFlow, as far as is known. The range may be empty.
    Range versions_for(const Version& tensorflow) const;
};

Companion read_companion(const Entry& entry);

}  // namespace tensorup
