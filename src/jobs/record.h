#pragma once

#include "python/environment.h"

namespace tensorup {

/// What an install leaves in its environment for later runs: .tensorup/install.json, schema 1.
struct Record {
    /// A hash of everything that was asked of the installers.
    std::string fingerprint;
    bool gpu = false;
    /// The driver has to compile the GPU code, so the first run is long.
    bool slow_start = false;
    /// As they were just after the install.
    InstalledPackages packages;
};

/// Nothing for an environment that someone else made, or a record that cannot be read.
std::optional<Record> read_record(const Environment& environment);

Result<> write_record(const Environment& environment, const Record& record);

}  // namespace tensorup
