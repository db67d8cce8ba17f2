#pragma once

#include "base/date.h"
#include "os/files.h"

// Single entries of the file system, from which files.h is built. MinGW's std::filesystem serves only to take paths
// apart: it stops at 260 characters, and takes a link for its target, so that removing a tree would follow it.

namespace tensorup {

enum class EntryKind { none, file, folder, link, other };

struct EntryFacts {
    EntryKind kind = EntryKind::none;
    uintmax_t size = 0;
    long long modified = 0;  ///< Good only for comparing.
};

EntryFacts look_at(const fs::path& path);
EntryFacts look_through_links(const fs::path& path);

/// When the entry was made or last changed in any way, on the scale of EntryFacts::modified. Unlike that, no installer
/// or archive sets it. 0 when it is not there.
long long changed_at(const fs::path& path);

/// On that scale.
long long ticks_per_second();

/// The day of a time on that scale.
Date date_of(long long ticks);

/// In no order; none when the folder cannot be read.
std::vector<fs::path> folder_entries(const fs::path& folder);

/// Fails if it is there. It gets the permissions of `like`, where the system has them and that is given.
std::error_code make_folder(const fs::path& folder, const fs::path& like = {});
std::error_code make_private_folder(const fs::path& folder);

/// Takes the rights of other users from a folder. On Windows a user's cache is private already.
void make_private(const fs::path& folder);

/// A file, a link or an empty folder.
std::error_code remove_entry(const fs::path& path);
std::error_code rename_entry(const fs::path& from, const fs::path& to);
std::error_code hard_link(const fs::path& from, const fs::path& to);

/// A file with its time, or a link as a link.
std::error_code copy_entry(const fs::path& from, const fs::path& to);

std::optional<uintmax_t> free_bytes(const fs::path& folder);
tl::expected<fs::path, std::error_code> temporary_folder();

/// The spelling under which the system opens a path of any length.
fs::path for_system(const fs::path& path);

}  // namespace tensorup
