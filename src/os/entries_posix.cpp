#include <sys/stat.h>

#include "os/entries.h"

namespace tensorup {
namespace {

long long ticks_of(const timespec& time) {
    return time.tv_sec * ticks_per_second() + time.tv_nsec / 1000;
}

EntryFacts facts_of(int (*ask)(const char*, struct stat*), const fs::path& path) {
    struct stat status {};
    if (ask(path.c_str(), &status) != 0) {
        return {};
    }
    const auto other = S_ISLNK(status.st_mode) ? EntryKind::link : EntryKind::other;
    return {S_ISREG(status.st_mode) ? EntryKind::file : (S_ISDIR(status.st_mode) ? EntryKind::folder : other),
            static_cast<uintmax_t>(status.st_size), ticks_of(status.st_mtim)};
}

std::error_code code_of(int status) {
    return {status == 0 ? 0 : errno, std::generic_category()};
}

}  // namespace

fs::path to_path(std::string_view utf8) {
    return utf8;
}

std::string to_utf8(const fs::path& path) {
    return path.native();
}

fs::path for_system(const fs::path& path) {
    return path;
}

fs::path absolute_path(const fs::path& path) {
    std::error_code code;
    const auto whole = fs::absolute(path, code);
    const auto normal = (code ? path : whole).lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

fs::path real_path(const fs::path& path) {
    std::error_code code;
    const auto real = fs::weakly_canonical(path, code);
    return absolute_path(code ? path : real);
}

std::string path_identity(const fs::path& path) {
    return real_path(path).native();
}

std::string legacy_encoding() {
    return "CP1252";
}

Result<> make_executable(const fs::path& file) {
    std::error_code code;
    fs::permissions(file, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add,
                    code);
    if (code) {
        return fail(file_error(file, code));
    }
    return {};
}

EntryFacts look_at(const fs::path& path) {
    return facts_of(lstat, path);
}

EntryFacts look_through_links(const fs::path& path) {
    return facts_of(stat, path);
}

long long changed_at(const fs::path& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 ? ticks_of(status.st_ctim) : 0;
}

long long ticks_per_second() {
    return 1000000;
}

Date date_of(long long ticks) {
    return Date::from_unix_time(ticks / ticks_per_second());
}

void make_private(const fs::path& folder) {
    chmod(folder.c_str(), 0700);
}

std::vector<fs::path> folder_entries(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code code;
    for (fs::directory_iterator entry(folder, code), end; !code && entry != end; entry.increment(code)) {
        entries.push_back(entry->path());
    }
    return entries;
}

std::error_code make_folder(const fs::path& folder, const fs::path& like) {
    struct stat model {};
    return code_of(mkdir(folder.c_str(), stat(like.c_str(), &model) == 0 ? model.st_mode : 0777));
}

std::error_code make_private_folder(const fs::path& folder) {
    return code_of(mkdir(folder.c_str(), 0700));
}

std::error_code remove_entry(const fs::path& path) {
    return code_of(std::remove(path.c_str()));
}

std::error_code rename_entry(const fs::path& from, const fs::path& to) {
    return code_of(std::rename(from.c_str(), to.c_str()));
}

std::error_code hard_link(const fs::path& from, const fs::path& to) {
    std::error_code code;
    fs::create_hard_link(from, to, code);
    return code;
}

std::error_code copy_entry(const fs::path& from, const fs::path& to) {
    std::error_code code;
    if (look_at(from).kind == EntryKind::link) {
        fs::copy_symlink(from, to, code);
    } else if (fs::copy_file(from, to, code)) {
        fs::last_write_time(to, fs::last_write_time(from, code), code);
    }
    return code;
}

std::optional<uintmax_t> free_bytes(const fs::path& folder) {
    std::error_code code;
    const auto space = fs::space(folder, code);
    return code ? std::nullopt : std::optional(space.available);
}

tl::expected<fs::path, std::error_code> temporary_folder() {
    std::error_code code;
    auto folder = fs::temp_directory_path(code);
    if (code) {
        return tl::unexpected(code);
    }
    return folder;
}

}  // namespace tensorup
