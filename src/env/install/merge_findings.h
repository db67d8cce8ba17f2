#pragma once

#include "base/finding.h"

// How an install weighs doctor's findings, which come from files, against a verification, which has computed.

namespace tensorup {

/// After a failed verification: the errors that the files show, then the verification's. One of the same cause as an
/// error from the files only adds its evidence to that.
Findings with_causes(const Findings& from_files, const Findings& verification);

/// Otherwise: what the files show and the plan has not told, as warnings. When the install is `verified`, an error was
/// wrong and is dropped, unless it is about the current folder, which the verification stays out of.
Findings remarks(const Findings& from_files, const Findings& of_plan, bool verified);

}  // namespace tensorup
