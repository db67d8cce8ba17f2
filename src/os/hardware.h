#pragma once

#include "base/version.h"
#include "os/files.h"

// `root` stands for "/" wherever the system describes itself in files, so that tests can lay out another machine.
// Windows has no such files.

namespace tensorup {

struct SystemFacts {
    std::string version;
    std::string arch;
    std::optional<Version> glibc;
    bool wsl = false;
    /// What this process may use, which a container or a batch scheduler can set below what is installed.
    std::optional<long long> threads;
    std::optional<long long> memory_mb;
};

SystemFacts system_facts(const fs::path& root = "/");

struct PciGpu {
    long long device = 0;
    std::string name;  ///< Empty when the system has no name for it.
};

/// NVIDIA's display and compute cards, whether or not they have a driver; nothing when the bus cannot be seen.
std::optional<std::vector<PciGpu>> nvidia_cards(const fs::path& root = "/");

/// The version of NVIDIA's driver that the kernel has loaded.
std::optional<Version> loaded_driver_version(const fs::path& root = "/");

}  // namespace tensorup
