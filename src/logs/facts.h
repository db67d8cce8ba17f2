#pragma once

#include "catalog/catalog.h"
#include "logs/rule_book.h"

namespace tensorup {

/// What a rule's words and conditions can refer to, by name.
using Facts = std::map<std::string, Text, std::less<>>;

/// The values themselves, and what the catalog adds to them: the CUDA that a library belongs to, the releases that load
/// it, and so on. docs/rules.md lists the names.
Facts facts_from(const Values& values, const Rules& rules, const Catalog& catalog);

bool all_hold(const Conditions& conditions, const Facts& facts);

}  // namespace tensorup
