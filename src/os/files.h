#pragma once

#include <filesystem>
#include <optional>
#include <system_error>

#include "base/result.h"

namespace tensorup {

namespace fs = std::filesystem;

/// Text is UTF-8 inside tensorup. These two are the only crossings between text and paths.
fs::path to_path(std::string_view utf8);
std::string to_utf8(const fs::path& path);

/// A failed file operation, with the cause that `code` shows: disk-full, permission, or else `otherwise`.
Finding file_error(const fs::path& path, std::error_code code, Cause otherwise = Cause::unknown);

/// Fails with bad-input when the file cannot be read or holds more than `limit` bytes.
Result<std::string> read_bytes(const fs::path& file, size_t limit);

/// What a text file that is not Unicode is taken to be: on Windows the system's code page, as iconv names it.
std::string legacy_encoding();

/// read_bytes, then decode_text.
Result<std::string> read_text(const fs::path& file, size_t limit);

/// Replaces the file whole or not at all, making its folders.
Result<> write_file(const fs::path& file, std::string_view content);

Result<> make_folders(const fs::path& folder);
Result<> make_executable(const fs::path& file);
Result<> move_path(const fs::path& from, const fs::path& to);

/// A file or a link, also to another disk. It makes the folders of `to`.
Result<> move_file(const fs::path& from, const fs::path& to);

/// `path` with `ending`, and with as many ~ after that as make the name unused.
fs::path unused_name(const fs::path& path, std::string_view ending);

/// Whether both are files with the same bytes, or links with the same target.
bool same_content(const fs::path& one, const fs::path& other);

/// Whether both are files, and `whole` begins with all the bytes of `start`.
bool starts_with_file(const fs::path& whole, const fs::path& start);

/// Gives back the right to write, and with it to remove, which Bazel takes from some of its folders.
void allow_removal(const fs::path& path);

/// Removes a file or a tree, without following links. A path that is not there is no failure.
Result<> remove_tree(const fs::path& path);

// These never fail: what cannot be reached counts as not there.
bool path_exists(const fs::path& path);  ///< True for a dangling link too.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
std::vector<fs::path> list_folder(const fs::path& folder);  ///< Sorted.
fs::path absolute_path(const fs::path& path);               ///< Normal, with no trailing separator; links are kept.
fs::path real_path(const fs::path& path);                   ///< With links resolved, as far as the path exists.

/// The same text for every spelling of one path: links are resolved, and on Windows letter case does not count.
std::string path_identity(const fs::path& path);

/// Free space where `path` is, or would be made.
std::optional<long long> free_megabytes(const fs::path& path);

/// A new private folder that is removed with its contents when this goes.
class ScratchFolder {
  public:
    /// Under `parent`, or under the system's temporary folder.
    static Result<ScratchFolder> make(const fs::path& parent = {});

    ScratchFolder(ScratchFolder&& other) noexcept;
    ScratchFolder& operator=(ScratchFolder&&) = delete;
    ~ScratchFolder();

    const fs::path& path() const { return path_; }

  private:
    explicit ScratchFolder(fs::path path) : path_(std::move(path)) {}

    fs::path path_;
};

}  // namespace tensorup
