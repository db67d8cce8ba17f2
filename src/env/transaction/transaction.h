#pragma once

#include "env/transaction/undo_plan.h"
#include "os/lock.h"

namespace tensorup {

/// Sole use of an environment's folder, and the means to undo what tensorup does there, and nothing else. An
/// environment holds absolute paths to itself, so it cannot be built elsewhere and moved into place.
class Transaction {
  public:
    /// Waits for any other run on this folder. Changes nothing in the environment.
    static Result<Transaction> open(const fs::path& root, Progress& progress);

    /// Whether a run is at work in this folder, or was killed there.
    static bool is_unfinished(const fs::path& root);

    /// Fails where that is so, since the environment cannot then be judged.
    static Result<> check_finished(const fs::path& root);

    /// What roll_back would do about the run that was killed there.
    struct Leftover {
        UndoPlan plan;
        /// No environment will be left.
        bool removes_environment = false;
    };
    static Leftover examine_leftover(const fs::path& root);

    Transaction(Transaction&& other) noexcept;
    Transaction& operator=(Transaction&&) = delete;

    /// Takes away the folders that open() made, if nothing came to be in them.
    ~Transaction();

    /// From here on the folder may be changed, by steps of which `observer()` is told.
    Result<> begin();
    StepObserver& observer() { return *writer_; }

    /// Gives a warning if the change replaced files of the user's, of which it keeps copies.
    Result<Findings> commit();

    /// Undoes this run, or before begin() the one that was killed. Gives a warning for each thing that is then not as
    /// it was, and so none only if a second look finds no difference.
    Result<Findings> roll_back();

  private:
    Transaction(fs::path root, fs::path first_made, FileLock lock);

    fs::path root_;
    /// The outermost folder on the way to the lock that was not there before.
    fs::path first_made_;
    FileLock lock_;
    std::unique_ptr<JournalWriter> writer_;
};

}  // namespace tensorup
