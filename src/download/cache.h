#pragma once

#include "base/strings.h"
#include "os/lock.h"

namespace tensorup {

/// Where downloads are kept unless the user names a place.
fs::path default_download_cache();

/// Empty when the file cannot be read.
std::string sha256_of_file(const fs::path& file);

/// A Bazel repository cache, with a folder of our own beside its entries. A file gets in only by a rename after its
/// hash was checked, so any number of runs, and Bazel, may share it and be killed at any time.
class DownloadCache {
  public:
    explicit DownloadCache(const fs::path& root) : root_(absolute_path(root)) {}

    const fs::path& root() const { return root_; }
    fs::path entries() const { return root_ / "content_addressable" / "sha256"; }
    fs::path file(const std::string& sha256) const { return entries() / sha256 / "file"; }

    /// One of our folders: partial, names, declarations, distdir, wheels, programs or work. The path holds the version
    /// of their format.
    fs::path own(const char* name) const { return root_ / "tensorup" / "v1" / name; }

    /// Reads the whole file. A good one is marked as used now, as Bazel marks it.
    bool holds(const std::string& sha256) const;

    /// For whoever writes the entry or its partial files.
    Result<FileLock> lock(const std::string& key) const;
    fs::path partial(const std::string& key) const { return own("partial") / (key + ".part"); }

    /// Moves in a file that is on the same disk and was found to have this hash.
    Result<> admit(const fs::path& checked, const std::string& sha256) const;

    /// Copies a file in. Fails with checksum-mismatch if they have another hash.
    Result<> admit_copy(const fs::path& file, const std::string& sha256) const;

    /// Lets Bazel use the entry for a rule that gives one of these canonical ids.
    Result<> add_ids(const std::string& sha256, const Strings& ids) const;
    Result<> add_id_hashes(const std::string& sha256, const Strings& id_hashes) const;

    /// For a download whose hash nobody lists: the one that it had.
    std::optional<std::string> recall(const std::string& url) const;
    Result<> remember(const std::string& url, const std::string& sha256) const;

  private:
    fs::path root_;
};

/// Marks a file as used now, if that is allowed.
void touch(const fs::path& file);

/// A hard link where that works, else a copy. It replaces `to` whole or not at all.
Result<> link_or_copy(const fs::path& from, const fs::path& to);

}  // namespace tensorup
