#include "source/checkout/source_archive.h"

#include "download/archive.h"
#include "messages/fetch.h"
#include "os/mapped_file.h"

namespace tensorup {
namespace {

bool is_whole_workspace(const fs::path& file) {
    const auto mapped = MappedFile::open(file);
    bool found = false;
    const auto look = [&](const Member& member) {
        const auto name = file_name_of(member.path);
        found = found || name.starts_with("WORKSPACE") || name == "MODULE.bazel";
        return Result<>();
    };
    return mapped && for_each_member(mapped->bytes(), "", look) && found;
}

}  // namespace

Result<std::string> source_reference(const std::string& asked, const Catalog& catalog) {
    const auto is_allowed = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("._-/+", {&c, 1});
    };
    if (asked.empty() || !std::all_of(asked.begin(), asked.end(), is_allowed) || contains(asked, "..")) {
        return fail(Cause::bad_input, msg::fetch::bad_reference({.text = asked}));
    }
    const auto version = contains(asked, ".") && !asked.starts_with('v') ? Version::parse(asked) : std::nullopt;
    if (!version) {
        return asked;
    }
    // The wheels are in order, newest first.
    const auto newest = std::find_if(catalog.wheels.begin(), catalog.wheels.end(), [&](const Wheel& wheel) {
        return wheel.version.starts_with(*version) && !wheel.version.is_prerelease();
    });
    if (version->size() < 3) {
        return "v" + (newest != catalog.wheels.end() ? newest->version.text() : asked + ".0");
    }
    return "v" + replace_all(replace_all(asked, "-rc", "rc"), "rc", "-rc");
}

Result<FetchedSource> get_source(const std::string& asked, const std::string& sha256, Downloader& downloader,
                                 const Catalog& catalog) {
    const auto reference = source_reference(asked, catalog);
    TRY(reference);
    const auto& hashes = catalog.fetch.source_hashes;
    const auto hash =
        !sha256.empty() || !hashes.contains(*reference) ? sha256_of_checksum(sha256) : hashes.at(*reference);
    if (hash.empty() && !sha256.empty()) {
        return fail(Cause::bad_input, msg::fetch::bad_hash({.text = sha256}));
    }
    const Wanted wanted{"tensorflow-" + *reference,
                        hash,
                        {replace_all(catalog.fetch.source_url, "{ref}", *reference)},
                        is_whole_workspace};
    const bool is_tag = reference->starts_with('v') && Version::parse(reference->substr(1));
    const bool is_commit =
        reference->size() >= 7 && reference->find_first_not_of("0123456789abcdef") == std::string::npos;
    const auto fetched = hash.empty() ? downloader.get_unlisted(wanted, !is_tag && !is_commit) : downloader.get(wanted);
    if (!fetched && (is_download_fault(fetched.error().cause))) {
        return fail(fetched.error().with_fix(hash.empty() ? msg::fetch::no_source_fix({.name = *reference})
                                                          : msg::fetch::by_hand_fix({.sha256 = hash})));
    }
    TRY(fetched);
    FetchedSource source{*reference, {wanted.name, fetched->sha256, wanted.urls}};
    if (hash.empty()) {
        source.findings.push_back(warning(Cause::unverified, msg::fetch::unverified_source({.name = *reference}))
                                      .with_fix(msg::fetch::unverified_source_fix({.sha256 = fetched->sha256})));
    }
    return source;
}

Result<> unpack_source(const FetchedSource& source, const DownloadCache& cache, const fs::path& folder) {
    const std::string mark_name = ".tensorup-source";
    const auto mark = "format 1\n" + source.reference + "\n" + source.archive.sha256 + "\n";
    if (read_bytes(folder / mark_name, 4096) == mark) {
        return {};
    }
    return unpack_archive(cache.file(source.archive.sha256), source.archive.name, folder, 1, {{mark_name, mark}});
}

}  // namespace tensorup
