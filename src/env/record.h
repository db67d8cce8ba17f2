#pragma once

#include "python/environment.h"
#include "runner/step.h"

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
    /// See identity_of.
    std::string identity;
};

/// Nothing for an environment that someone else made, or a record that cannot be read.
std::optional<Record> read_record(const Environment& environment);

/// An empty file, of which only the time counts.
FileToWrite identity_file(const Environment& environment);

/// A hash of the environment's place and of the time at which its identity file was made. A clone or a copy has
/// another.
std::string identity_of(const Environment& environment);

FileToWrite record_to_write(const Environment& environment, const Record& record);

}  // namespace tensorup
