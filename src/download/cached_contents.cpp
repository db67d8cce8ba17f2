#include "download/cached_contents.h"

#include <nlohmann/json.hpp>

#include "base/decode.h"
#include "binary/zip.h"
#include "download/archive.h"
#include "messages/fetch.h"
#include "os/entries.h"
#include "os/mapped_file.h"
#include "os/sha256.h"

namespace tensorup {
namespace {

/// Raise it when may_declare lets more through.
constexpr int kept_format = 1;

/// The first line is the hash of the rest, so a damaged copy is noticed.
std::optional<TextFiles> read_kept(const fs::path& file) {
    const auto mapped = MappedFile::open(file);
    const auto bytes = mapped ? mapped->bytes() : "";
    if (bytes.size() < 65 || sha256(bytes.substr(65)) != bytes.substr(0, 64)) {
        return std::nullopt;
    }
    const auto json = nlohmann::json::parse(bytes.substr(65), nullptr, false);
    if (!json.is_object() || !json.contains("files") || json.value("format", nlohmann::json()) != kept_format) {
        return std::nullopt;
    }
    TextFiles files;
    for (const auto& [path, text] : json.at("files").items()) {
        files[path] = text.is_string() ? text.get<std::string>() : "";
    }
    touch(file);
    return files;
}

Result<> take_from_zip(std::string_view zip, const std::string& name, bool is_server, TextFiles& files) {
    const auto members = zip_members(zip, name);
    TRY(members);
    for (const auto& member : *members) {
        const bool holds_server = !is_server && member.path == "A-server.jar";
        const bool wanted = is_server ? member.path.ends_with(".WORKSPACE")
                                      : member.path == "build-label.txt" || may_declare(member.path);
        if (holds_server || wanted) {
            const auto content = zip_content(zip, member, name);
            TRY(content);
            if (holds_server) {
                TRY(take_from_zip(content->bytes, name, true, files));
            } else {
                files[is_server ? file_name_of(member.path) : member.path] = decode_text(content->bytes);
            }
        }
    }
    return {};
}

}  // namespace

Result<const TextFiles*> CachedContents::kept_or(const std::string& key,
                                                 const std::function<Result<TextFiles>()>& make) {
    if (!known_.contains(key)) {
        const auto file = cache_.own("declarations") / key;
        auto kept = read_kept(file);
        const auto& files = known_[key] = kept ? std::move(*kept) : make();
        if (files && !kept) {
            const auto text = nlohmann::json{{"format", kept_format}, {"files", *files}}.dump(
                -1, ' ', false, nlohmann::json::error_handler_t::replace);
            std::ignore = write_file(file, sha256(text) + "\n" + text);
        }
    }
    return known_.at(key).map([](const TextFiles& files) { return &files; });
}

Result<const TextFiles*> CachedContents::members(const std::string& sha256) {
    const auto file = cache_.file(sha256);
    auto files = is_file(file) ? kept_or(sha256,
                                         [&]() -> Result<TextFiles> {
                                             const auto mapped = MappedFile::open(file);
                                             TRY(mapped);
                                             if (tensorup::sha256(mapped->bytes()) != sha256) {
                                                 return fail(Cause::checksum_mismatch,
                                                             msg::fetch::wrong_hash({.url = to_utf8(file)}));
                                             }
                                             return declaring_members(mapped->bytes(), to_utf8(file));
                                         })
                               : nullptr;
    // A corrupt entry is one that is yet to come.
    if (!files && files.error().cause == Cause::checksum_mismatch) {
        known_.erase(sha256);
        return nullptr;
    }
    return files;
}

std::optional<std::string> CachedContents::text(const std::string& sha256) {
    const auto bytes = read_bytes(cache_.file(sha256), size_t{16} << 20U);
    return bytes && tensorup::sha256(*bytes) == sha256 ? std::optional(decode_text(*bytes)) : std::nullopt;
}

const TextFiles* CachedContents::bazel_files(const fs::path& program) {
    const auto facts = look_through_links(program);
    const auto key =
        sha256(join({path_identity(program), std::to_string(facts.size), std::to_string(facts.modified)}, " "));
    const auto files = kept_or(key, [&]() -> Result<TextFiles> {
        const auto mapped = MappedFile::open(program);
        TRY(mapped);
        TextFiles found;
        TRY(take_from_zip(mapped->bytes(), to_utf8(program), false, found));
        return found;
    });
    return files && (*files)->contains("build-label.txt") ? *files : nullptr;
}

}  // namespace tensorup
