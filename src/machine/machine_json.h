#pragma once

#include <nlohmann/json_fwd.hpp>

#include "machine/machine.h"
#include "os/files.h"

namespace tensorup {

using Json = nlohmann::ordered_json;

/// The keys of a machine file, without "schema". What is unknown is left out.
Json machine_to_json(const Machine& machine);

/// Fails with bad-input, naming `file` and the key. Keys that it does not know are passed over.
Result<Machine> parse_machine(std::string_view text, const std::string& file);

Result<Machine> read_machine(const fs::path& file);

}  // namespace tensorup
