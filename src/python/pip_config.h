#pragma once

#include "os/places.h"
#include "python/index_settings.h"

namespace tensorup {

/// The values that one pip.conf gives `pip install`, by option name: its [global] section, then its [install].
struct PipConfig {
    std::map<std::string, std::string> global;
    std::map<std::string, std::string> install;
};

/// Passes over lines that it cannot read, as pip would refuse the file and say so itself.
PipConfig parse_pip_config(std::string_view text);

/// What `pip install` would use in the environment at `prefix`: its files in its order, then the PIP_* variables.
/// A folder of wheels that is not there is left out, since pip goes on without it and uv stops.
IndexSettings read_pip_settings(const PipConfigFiles& files, const fs::path& prefix,
                                const std::map<std::string, std::string>& variables);

}  // namespace tensorup
