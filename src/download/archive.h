#pragma once

#include <functional>

#include "bazel/declarations.h"

// Reading zip, and tar that is plain or packed with gzip, bzip2, xz or zstd. `name` is for messages. What is not such
// an archive, is damaged, or is past a limit fails with bad-input.

namespace tensorup {

struct Member {
    enum class Kind { file, folder, link, hard_link, other };

    Kind kind;
    std::string path;
    /// Of a link.
    std::string target;
    uint64_t size;
    bool executable;
    /// Either may be called once, for a file.
    std::function<Result<std::string>()> read;
    std::function<Result<>(const fs::path& file)> save;
};

/// Stops at the first failure, also of `visit`. An archive may have two million members and 64 GB of content.
Result<> for_each_member(std::string_view bytes, const std::string& name,
                         const std::function<Result<>(const Member&)>& visit);

/// The contents of the file called `member` in an archive held in memory. Nothing is written to disk.
Result<std::string> archive_member(std::string_view bytes, const std::string& member);

/// The files that pass may_declare, as text.
Result<TextFiles> declaring_members(std::string_view bytes, const std::string& name);

/// Makes `folder`, which must not hold anything, from an archive less the first `strip` parts of each path. It appears
/// whole or not at all. Fails for a member or a link that would lead outside. `more` are files to add.
Result<> unpack_archive(const fs::path& archive, const std::string& name, const fs::path& folder, int strip,
                        const TextFiles& more = {});

/// The parts of a member's path; nothing when it is absolute, climbs, or means something else on Windows.
std::optional<Strings> safe_parts(std::string_view path, Os os);

}  // namespace tensorup
