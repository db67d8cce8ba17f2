#pragma once

#include "python/index_settings.h"
#include "python/requirement.h"

namespace tensorup {

/// A dependency in an environment.yml, without its channel and build.
struct CondaSpec {
    std::string name;
    std::string version;  ///< In conda's syntax, operator included; may be empty.
    Range range;          ///< The same for Python's tools; any version where it does not translate.
    int line = 0;
};

/// What a project's file asks for. Paths in it are absolute.
struct Project {
    std::string file;
    std::vector<Requirement> requirements;
    std::vector<Requirement> constraints;
    /// Those of its extras and groups.
    std::vector<Requirement> optional;
    std::vector<CondaSpec> conda;
    /// --no-binary and --only-binary, as lines of a requirements file.
    Strings option_lines;
    Range python;
    IndexSettings index;
    /// What was in the file and is not followed.
    Findings notes;
};

/// A file that the user names has to be right. In one that tensorup found, a line that pip would refuse is only a note.
enum class Strictness { named, found };

/// Reads a manifest or a lock file, whose format is told by its name. Fails with bad-input, naming the file and line. A
/// file may hold 4 MB, and a project may read 100 files.
Result<Project> read_project(const fs::path& file, Strictness strictness = Strictness::named);

/// "train.py, line 3"
Text origin_words(const Origin& origin);

}  // namespace tensorup
