#pragma once

#include "env/transaction/journal.h"

namespace tensorup {

/// What it takes to undo a run. Each list holds names.
struct UndoPlan {
    /// Provably ours, and not there before.
    Strings remove;
    /// To be put back from the snapshot.
    Strings restore;
    /// In the way of that, and not provably ours. They are moved, and not removed.
    Strings set_aside;
    /// Someone else's since. They stay where they are.
    Strings kept_files;
    Strings kept_packages;
    /// An installer wrote into these, and so into the snapshot too.
    Strings overwritten;

    bool changes_nothing() const { return remove.empty() && restore.empty() && set_aside.empty(); }
};

/// Only reads.
UndoPlan plan_undo(const Journal& journal, const Snapshot& snapshot);

}  // namespace tensorup
