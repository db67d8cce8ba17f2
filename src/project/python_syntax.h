#pragma once

#include "project/python_tokens.h"

namespace tensorup {

/// The Pythons that can run this statement, such as ">=3.8"; empty where its syntax does not tell. With
/// `lazy_annotations`, as after `from __future__ import annotations`, types are not evaluated.
std::string_view python_bound_of(PythonTokens statement, bool lazy_annotations);

/// Whether a condition looks at a version, a platform or a backend, so that only one of its branches has to work.
bool tests_environment(PythonTokens condition);

}  // namespace tensorup
