#pragma once

#include "catalog/catalog.h"
#include "machine/machine.h"
#include "plan/request.h"
#include "python/environment.h"
#include "runner/runner.h"

namespace tensorup {

struct VerifyOptions {
    /// `gpu` makes an unused GPU an error. `any` follows the install's record; with none it tries the GPUs there are.
    Device device = Device::any;
    /// For each child process. The default allows for a driver that has to compile the GPU code.
    std::optional<std::chrono::seconds> time_limit;
    bool jupyter = false;
    /// Whether the driver has to compile the GPU code; unless given, the record says.
    std::optional<bool> slow_start;
    /// Lets Python keep what it compiles even under PYTHONDONTWRITEBYTECODE. uv compiles nothing when it installs, so
    /// otherwise every import of TensorFlow would take three times as long.
    bool keep_bytecode = false;
};

struct Check {
    std::string device;
    std::string name;
    bool passed = false;
};

/// How much of what a project uses from elsewhere was found to work.
struct ProjectProof {
    struct Count {
        size_t passed = 0;
        size_t all = 0;
    };
    Count modules;
    Count names;
    /// The user's command, if it was run, and whether it ended with status 0.
    std::string check;
    bool check_passed = false;
};

struct Verification {
    std::string tensorflow;
    std::string python;
    std::string location;
    std::vector<Check> checks;
    /// Once TensorFlow has looked for GPUs: how many it lists, and the CUDA libraries that it had loaded by then.
    std::optional<long long> gpus;
    Strings libraries;
    bool ran_cell = false;
    std::optional<ProjectProof> project;
    Findings findings;
};

/// Computes with the environment's TensorFlow in child processes. `machine` is the computer that this runs on.
Verification verify(const Environment& environment, const VerifyOptions& options, const Machine& machine,
                    const Catalog& catalog, Progress& progress);

}  // namespace tensorup
