#pragma once

#include "env/transaction/installed_files.h"

namespace tensorup {

/// Where installers work: the folders of packages and programs, and every file that one of `packages` lists.
FileNames files_within_reach(const fs::path& root, const std::vector<PackageFiles>& packages);

/// The files of an environment as they were before a change, in a folder with the same layout. Installers replace a
/// package's file and do not write into it, so a hard link keeps it at no cost in space. Other files are copied.
class Snapshot {
  public:
    Snapshot(fs::path root, fs::path folder) : root_(std::move(root)), folder_(std::move(folder)) {}

    /// Of all files within reach.
    Result<> take() const;

    /// Adds a copy of one more file.
    Result<> add(const std::string& name) const;

    /// Whether the file is in the snapshot, and is still the same in the environment.
    bool is_unchanged(const std::string& name) const;

    /// The snapshot keeps the file, so a run that is killed here can be done again.
    Result<> restore(const std::string& name) const;

    /// After a change that is to stay: the files which it replaced or removed, and which the user had made or edited.
    Strings replaced_user_files() const;

    FileNames names() const;
    fs::path saved(const std::string& name) const { return folder_ / to_path(name); }
    fs::path current(const std::string& name) const { return root_ / to_path(name); }
    const fs::path& folder() const { return folder_; }
    const fs::path& root() const { return root_; }

  private:
    fs::path root_;
    fs::path folder_;
};

}  // namespace tensorup
