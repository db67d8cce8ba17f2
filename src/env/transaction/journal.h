#pragma once

#include "env/transaction/snapshot.h"
#include "runner/runner.h"

namespace tensorup {

/// One command of ours. Its times are those of the file system, which on a cluster has a clock of its own.
struct JournalCommand {
    long long start = 0;
    long long end = 0;
    /// See Step::writes. As names.
    Strings writes;
    /// The packages that it was asked for, or given bounds for. Empty if it changes no packages.
    Strings packages;
    /// Where its installer keeps unpacked packages.
    std::string cache;
};

/// What a run did to an environment. Each entry is written before the deed. docs/install.md gives the format.
struct Journal {
    /// There was no environment before.
    bool is_new = false;
    /// The run kept no journal, so only the files tell what it did.
    bool is_guessed = false;
    std::vector<JournalCommand> commands;
    /// The hashes of what tensorup itself wrote to each file.
    std::map<std::string, Strings, NameOrder> written;

    /// A line that cannot be read ends it. That can only make an undo keep more.
    static Journal parse(std::string_view text);

    /// From the folder of a JournalWriter.
    static Journal read(const fs::path& folder);

    /// The commands that were running when `path` last changed.
    std::vector<const JournalCommand*> running_at_change(const fs::path& path) const;
};

class JournalWriter : public StepObserver {
  public:
    JournalWriter(fs::path folder, Snapshot snapshot) : folder_(std::move(folder)), snapshot_(std::move(snapshot)) {}

    /// Until this, `folder` has no journal and the environment is unchanged.
    Result<> start(bool is_new);

    Result<> before(const Step& step) override;
    void during() override;
    void after() override;

    const Journal& journal() const { return journal_; }

    static constexpr const char* file_name = "journal.jsonl";

  private:
    Result<> append_line(const std::string& line) const;
    Result<> save_unless_ours(const std::string& name) const;
    long long tick();

    fs::path folder_;
    Snapshot snapshot_;
    Journal journal_;
    std::chrono::steady_clock::time_point last_tick_;
};

}  // namespace tensorup
