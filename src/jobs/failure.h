#pragma once

#include "catalog/catalog.h"
#include "os/process.h"

namespace tensorup {

/// The first entry of signs.toml for `during` that a line of `output` shows, with that line as evidence.
std::optional<Finding> recognise(std::string_view output, std::string_view during, const Catalog& catalog);

/// Why a child failed at `task`: by a sign in its output, else by how it ended, else unknown with its last lines.
Finding explain_failure(const Outcome& outcome, const Text& task, std::string_view during, const Catalog& catalog);

}  // namespace tensorup
