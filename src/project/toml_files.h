#pragma once

#include <toml++/toml.h>

#include "project/project_reader.h"

// What pyproject.toml, Pipfile and the lock files share.

namespace tensorup {

Result<toml::table> parse_project_toml(std::string_view text, const fs::path& file);

/// One of Poetry's constraints as PEP 440 specifiers.
std::string poetry_specifier(std::string_view constraint);

/// The requirements-file lines for one dependency in Poetry's form, which is nearly pipenv's too.
Strings poetry_lines(const std::string& name, const toml::node& entry);

}  // namespace tensorup
