#pragma once

#include "env/transaction/undo_plan.h"

namespace tensorup {

/// Plans the undo, carries it out, and plans again to check it. Gives a warning for each thing that is not as it was.
/// It can be killed at any point and run again.
Result<Findings> undo(const Journal& journal, const Snapshot& snapshot);

/// What an undo will keep, as notes for its question.
Findings notes_on_kept(const UndoPlan& plan);

/// Moves Snapshot::replaced_user_files into a folder of the environment, and gives a warning that names them.
Result<Findings> keep_replaced_files(const Snapshot& snapshot);

/// The same for a whole folder.
Result<Finding> keep_folder(const fs::path& root, const fs::path& folder);

}  // namespace tensorup
