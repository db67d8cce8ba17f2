#pragma once

#include "cli/arguments.h"
#include "cli/options.h"
#include "plan/request.h"
#include "python/environment.h"

namespace tensorup {

// Options that several commands share.
void declare_request(Options& options, Arguments& arguments);
void declare_verification(Options& options, Arguments& arguments);
void declare_device(Options& options, Arguments& arguments, const Text& gpu_help, const Text& cpu_help);

/// Checks the versions that were typed and reads the project's file. Fails with bad-input.
Result<Request> read_request(const Arguments& arguments);

/// The machine of --machine; nothing when that was not given.
Result<std::optional<Machine>> read_machine_argument(const Arguments& arguments);

/// That of --env, else the default.
Environment environment_to_read(const Arguments& arguments);

Device asked_device(const Arguments& arguments);
std::optional<std::chrono::seconds> asked_time_limit(const Arguments& arguments);

}  // namespace tensorup
