#pragma once

#include "base/strings.h"
#include "os/lock.h"
#include "runner/runner.h"

namespace tensorup {

/// The originals of the files that one build changes in a checkout, with a list of them, so that after a crash the next
/// build puts them back. They wait inside git's own folder, which `git clean` and `git stash` leave alone.
class CheckoutBackup {
  public:
    /// Waits for another build in the same checkout, and restores what a killed one left.
    static Result<CheckoutBackup> begin(const fs::path& checkout, Progress& progress);

    /// Whether a build is using the checkout, or was killed while it did.
    static bool is_open(const fs::path& checkout);

    /// Before the build changes, makes or removes a file. A copy stays in its place. `planned` is the hash of what it
    /// will hold, if that is known.
    Result<> back_up(const std::string& name, const std::string& planned = "");

    /// Before Bazel makes a link of this name. What is there is out of the way meanwhile.
    Result<> back_up_link(const std::string& name);

    /// Notes what the build has just written to these. One that is found otherwise at the end was edited by the user.
    Result<> note_written(const Strings& names);

    /// Restores everything, but for the user's edits, each of which gets a warning.
    Result<Findings> end();

    /// From restoring what a killed build left.
    const Findings& inherited() const { return inherited_; }

  private:
    struct Item {
        std::string name;
        bool existed = false;
        /// False for a link.
        bool is_file = false;
        /// The hash of what the build put there.
        std::string written;
        /// The first of its folders that was not there.
        std::string made_folder;
    };

    CheckoutBackup(fs::path checkout, FileLock lock) : checkout_(std::move(checkout)), lock_(std::move(lock)) {}

    Result<> read_list();
    Result<> write_list() const;
    Result<> add(Item item);
    bool is_ours(const Item& item, const fs::path& original) const;
    Result<> restore(size_t index, Findings& findings) const;
    Result<Findings> restore_all();

    fs::path checkout_;
    fs::path store_;
    FileLock lock_;
    std::vector<Item> items_;
    Findings inherited_;
};

}  // namespace tensorup
