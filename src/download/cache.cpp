#include "download/cache.h"

#include <fstream>

#include "base/credentials.h"
#include "bazel/declarations.h"
#include "messages/fetch.h"
#include "os/entries.h"
#include "os/mapped_file.h"
#include "os/sha256.h"
#include "os/system.h"

namespace tensorup {

fs::path default_download_cache() {
    return cache_folder() / "downloads";
}

std::string sha256_of_file(const fs::path& file) {
    const auto mapped = MappedFile::open(file);
    return mapped ? sha256(mapped->bytes()) : "";
}

void touch(const fs::path& file) {
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
}

Result<> link_or_copy(const fs::path& from, const fs::path& to) {
    const auto scratch = ScratchFolder::make(to.parent_path());
    TRY(scratch);
    const auto fresh = scratch->path() / "file";
    if (const auto code = hard_link(from, fresh) ? copy_entry(from, fresh) : std::error_code()) {
        return fail(file_error(to, code));
    }
    return move_path(fresh, to);
}

bool DownloadCache::holds(const std::string& sha256) const {
    const bool good = sha256_of_file(file(sha256)) == sha256;
    if (good) {
        touch(file(sha256));
    }
    return good;
}

Result<FileLock> DownloadCache::lock(const std::string& key) const {
    return FileLock::acquire(own("partial") / (key + ".lock"), [] {});
}

Result<> DownloadCache::admit(const fs::path& checked, const std::string& sha256) const {
    TRY(make_folders(entries() / sha256));
    if (look_at(file(sha256)).kind == EntryKind::folder) {
        TRY(remove_tree(file(sha256)));
    }
    touch(checked);
    return move_path(checked, file(sha256));
}

Result<> DownloadCache::admit_copy(const fs::path& file, const std::string& sha256) const {
    const auto scratch = ScratchFolder::make(own("partial"));
    TRY(scratch);
    const auto copy = scratch->path() / "file";
    if (const auto code = copy_entry(real_path(file), copy)) {
        return fail(file_error(copy, code));
    }
    if (sha256_of_file(copy) != sha256) {
        return fail(Cause::checksum_mismatch, msg::fetch::wrong_hash({.url = to_utf8(file)}));
    }
    return admit(copy, sha256);
}

Result<> DownloadCache::add_ids(const std::string& sha256, const Strings& ids) const {
    Strings hashes;
    std::transform(ids.begin(), ids.end(), std::back_inserter(hashes), tensorup::sha256);
    return add_id_hashes(sha256, hashes);
}

Result<> DownloadCache::add_id_hashes(const std::string& sha256, const Strings& id_hashes) const {
    for (const auto& hash : id_hashes) {
        const auto marker = entries() / sha256 / ("id-" + hash);
        if (!path_exists(marker) && !std::ofstream(for_system(marker))) {
            return fail(file_error(marker, {errno, std::generic_category()}));
        }
    }
    return {};
}

std::optional<std::string> DownloadCache::recall(const std::string& url) const {
    const auto words = split(read_bytes(own("names") / sha256(url), 65536).value_or(""), "\n");
    return !words.empty() && is_sha256(words[0]) ? std::optional(words[0]) : std::nullopt;
}

Result<> DownloadCache::remember(const std::string& url, const std::string& sha256) const {
    return write_file(own("names") / tensorup::sha256(url), sha256 + "\n" + hide_passwords(url) + "\n");
}

}  // namespace tensorup
