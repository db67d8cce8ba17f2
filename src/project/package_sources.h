#pragma once

#include <toml++/toml.h>

#include "project/project_reader.h"

// What uv, Poetry, PDM and Rye add to a pyproject.toml about where packages come from. Each setting is followed or
// refused: if it were dropped, the default index would supply a stranger's package of the same name.

namespace tensorup {

int line_of(const toml::node& node);

/// `reader` has read the project's dependencies. `uv` is [tool.uv], with the project's uv.toml laid over it.
Result<> follow_package_sources(const toml::table& root, const toml::table* uv, const fs::path& file,
                                ProjectReader& reader);

/// The path or URL that a dependency's table gives with `git`, `url` or `path`; empty if it has none.
std::string location_in(const toml::table& details);

}  // namespace tensorup
