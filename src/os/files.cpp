#include "os/files.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <random>
#include <utility>

#include "base/decode.h"

namespace tensorup {
namespace {

std::error_code last_error() {
    return {errno != 0 ? errno : EIO, std::generic_category()};
}

std::string unique_suffix() {
    std::random_device random;
    return std::to_string(random()) + std::to_string(random() % 1000);
}

Result<> checked(const fs::path& path, std::error_code code) {
    return code ? Result<>(fail(file_error(path, code))) : Result<>();
}

}  // namespace

fs::path to_path(std::string_view utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

std::string to_utf8(const fs::path& path) {
    const auto text = path.u8string();
    return {text.begin(), text.end()};
}

Finding file_error(const fs::path& path, std::error_code code, std::string_view otherwise) {
    const auto summary = say("os.file-error", {{"path", to_utf8(path)}, {"reason", code.message()}});
    if (code == std::errc::no_space_on_device || code == std::errc::file_too_large) {
        return error(cause::disk_full, summary);
    }
    const bool denied = code == std::errc::permission_denied || code == std::errc::operation_not_permitted ||
                        code == std::errc::read_only_file_system;
    return error(denied ? cause::permission : otherwise, summary);
}

Result<std::string> read_bytes(const fs::path& file, size_t limit) {
    const auto unreadable = [&](std::error_code code) {
        return fail(cause::bad_input, say("os.cannot-read", {{"path", to_utf8(file)}, {"reason", code.message()}}));
    };
    if (is_folder(file)) {
        return unreadable(std::make_error_code(std::errc::is_a_directory));
    }
    std::ifstream stream(file, std::ios::binary);
    std::string bytes;
    // The size is not asked for first: pipes and the files under /proc have none.
    std::array<char, 16384> chunk{};
    while (stream && bytes.size() <= limit) {
        stream.read(chunk.data(), chunk.size());
        bytes.append(chunk.data(), static_cast<size_t>(stream.gcount()));
    }
    if (bytes.size() > limit) {
        return fail(cause::bad_input, say("os.too-large", {{"path", to_utf8(file)}, {"kilobytes", limit / 1024}}));
    }
    if (!stream.eof()) {
        return unreadable(last_error());
    }
    return bytes;
}

Result<std::string> read_text(const fs::path& file, size_t limit) {
    return read_bytes(file, limit).map([](const std::string& bytes) { return decode_text(bytes); });
}

Result<> write_file(const fs::path& file, std::string_view content) {
    TRY(make_folders(absolute_path(file).parent_path()));
    fs::path partial = file;
    partial += "." + unique_suffix() + ".tmp";
    std::ofstream stream(partial, std::ios::binary);
    stream.write(content.data(), static_cast<std::streamsize>(content.size()));
    stream.close();
    auto written = stream ? move_path(partial, file) : checked(file, last_error());
    if (!written) {
        remove_tree(partial);
    }
    return written;
}

Result<> make_folders(const fs::path& folder) {
    std::error_code code;
    fs::create_directories(folder, code);
    return checked(folder, code);
}

Result<> make_executable(const fs::path& file) {
    std::error_code code;
    fs::permissions(file, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add,
                    code);
    return checked(file, code);
}

Result<> move_path(const fs::path& from, const fs::path& to) {
    std::error_code code;
    fs::rename(from, to, code);
    return checked(to, code);
}

Result<> remove_tree(const fs::path& path) {
    std::error_code code;
    fs::remove_all(path, code);
    return checked(path, code);
}

bool path_exists(const fs::path& path) {
    std::error_code code;
    return fs::exists(fs::symlink_status(path, code));
}

bool is_file(const fs::path& path) {
    std::error_code code;
    return fs::is_regular_file(path, code);
}

bool is_folder(const fs::path& path) {
    std::error_code code;
    return fs::is_directory(path, code);
}

std::vector<fs::path> list_folder(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code code;
    for (fs::directory_iterator entry(folder, code), end; !code && entry != end; entry.increment(code)) {
        entries.push_back(entry->path());
    }
    std::sort(entries.begin(), entries.end());
    return entries;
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

std::optional<long long> free_megabytes(const fs::path& path) {
    auto existing = absolute_path(path);
    while (!path_exists(existing) && existing.has_relative_path()) {
        existing = existing.parent_path();
    }
    std::error_code code;
    const auto space = fs::space(existing, code);
    return code ? std::nullopt : std::optional(static_cast<long long>(space.available >> 20U));
}

Result<ScratchFolder> ScratchFolder::make(const fs::path& parent) {
    std::error_code code;
    const auto root = parent.empty() ? fs::temp_directory_path(code) : parent;
    TRY(checked("TMPDIR", code));
    TRY(make_folders(root));
    const auto path = absolute_path(root) / ("tensorup-" + unique_suffix());
    if (!fs::create_directory(path, code)) {
        return fail(file_error(path, code ? code : std::make_error_code(std::errc::file_exists)));
    }
    fs::permissions(path, fs::perms::owner_all, code);
    return ScratchFolder(path);
}

ScratchFolder::ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}

ScratchFolder::~ScratchFolder() {
    if (!path_.empty()) {
        remove_tree(path_);
    }
}

}  // namespace tensorup
