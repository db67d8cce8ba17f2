#include "source/build/source_edits.h"

#include "download/archive.h"
#include "env/transaction/installed_files.h"
#include "os/entries.h"
#include "os/mapped_file.h"
#include "os/sha256.h"
#include "source/checkout/checkout.h"

namespace tensorup {
namespace {

constexpr size_t hash_size = 64;
// For a link, whose content is not its own.
constexpr std::string_view any_content = "----------------------------------------------------------------";

std::string top_of(const std::string& name) {
    return name.substr(0, name.find('/'));
}

/// A line of hash and path for each file of the fetched archive. It is kept, since the cache may be cleared.
std::optional<std::string> archive_listing(const fs::path& checkout, const DownloadCache& cache) {
    const auto kept = checkout / ".tensorup-source-files";
    if (const auto listing = read_bytes(kept, 256U << 20U)) {
        return *listing;
    }
    const auto mark = split_lines(read_bytes(checkout / ".tensorup-source", 4096).value_or(""));
    if (mark.size() < 3 || !is_sha256(mark[2]) || !cache.holds(mark[2])) {
        return std::nullopt;
    }
    const auto archive = MappedFile::open(cache.file(mark[2]));
    std::string listing;
    const auto add = [&](const Member& member) -> Result<> {
        const auto name = member.path.substr(member.path.find('/', member.path.starts_with("./") ? 2 : 0) + 1);
        if (member.kind == Member::Kind::file) {
            const auto content = member.read();
            TRY(content);
            listing += sha256(*content) + name + "\n";
        } else if (member.kind != Member::Kind::folder) {
            listing.append(any_content).append(name).append("\n");
        }
        return {};
    };
    if (!archive || !for_each_member(archive->bytes(), "", add)) {
        return std::nullopt;
    }
    std::ignore = write_file(kept, listing);
    return listing;
}

SourceEdits edits_to_archive(const fs::path& checkout, const std::string& listing) {
    SourceEdits edits;
    FileNames known;
    std::set<std::string> folders;
    for (const auto& line : split_lines(listing)) {
        const auto name = line.substr(std::min(hash_size, line.size()));
        known.insert(name);
        if (contains(name, "/")) {
            folders.insert(top_of(name));
        }
        if (const auto hash = sha256_of_file(checkout / to_path(name));
            !line.starts_with(any_content) && hash != line.substr(0, hash_size)) {
            edits[name] = hash;
        }
    }
    FileNames present;
    for (const auto& folder : folders) {
        add_files_below(checkout, folder, present);
    }
    for (const auto& name : present) {
        if (!known.contains(name)) {
            edits[name] = sha256_of_file(checkout / to_path(name));
        }
    }
    return edits;
}

std::optional<SourceEdits> edits_to_commit(const fs::path& checkout) {
    const auto changed = git_output(checkout, {"diff", "--name-only", "--no-renames", "-z", "HEAD"});
    const auto folders = git_output(checkout, {"ls-tree", "-d", "--name-only", "-z", "HEAD"});
    if (!changed || !folders) {
        return std::nullopt;
    }
    const std::string end(1, '\0');
    auto names = split(*changed, end);
    if (!folders->empty()) {
        Strings arguments = {"--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "-z", "--"};
        append(arguments, split(*folders, end));
        append(names, split(git_output(checkout, arguments).value_or(""), end));
    }
    SourceEdits edits;
    for (const auto& name : names) {
        edits[name] = sha256_of_file(checkout / to_path(name));
    }
    return edits;
}

}  // namespace

std::optional<SourceEdits> source_edits(const fs::path& checkout, const fs::path& out, const DownloadCache& cache) {
    const auto listing = archive_listing(checkout, cache);
    auto edits = listing ? edits_to_archive(checkout, *listing) : edits_to_commit(checkout);
    if (edits) {
        const auto results = name_below(checkout, out) + "/";
        std::erase_if(*edits, [&](const auto& edit) {
            return is_compiled_python(edit.first) || edit.first.starts_with(results);
        });
    }
    return edits;
}

}  // namespace tensorup
