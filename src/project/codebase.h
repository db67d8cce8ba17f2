#pragma once

#include "base/date.h"
#include "catalog/project_knowledge.h"
#include "project/code.h"
#include "project/project.h"

namespace tensorup {

struct SourceFile {
    /// How much it says of the project as a whole. A file has at least the role of those that import it.
    enum class Role {
        main,
        /// Tests, tools, and files that were left behind years ago.
        side,
        /// Others' code, documentation and backups.
        unused,
    };

    /// From the project's folder, with forward slashes.
    std::string path;
    Role role = Role::main;
    /// Without the uses of the project's own modules.
    Code code;
    /// The project's files that it always imports, and that it may import, by their positions.
    std::vector<size_t> imports;
    std::vector<size_t> may_import;
    std::optional<Date> changed;

    Origin at(int line) const { return {path, line}; }
};

/// A version that the project names without requiring it.
struct Hint {
    /// From the most to the least trusted.
    enum class Source { image, notebook, readme, saved_model };

    /// "tensorflow", "keras" or "python".
    std::string package;
    Range versions;
    Source source = Source::readme;
    Origin origin;
};

/// All that is known of the user's project. Nothing of it was run.
struct Codebase {
    std::string folder;
    /// What its manifests require. A lock file gives constraints.
    Project manifest;
    /// Those of extras, groups and Dockerfiles, which count for the packages that the code imports.
    std::vector<Requirement> optional;
    /// Those of the command line.
    std::vector<Requirement> named;
    std::vector<SourceFile> files;
    /// The names by which its own modules are imported.
    NameSet own_modules;
    std::vector<Hint> hints;

    /// When its code was last worked on.
    std::optional<Date> changed;
    /// The last change to any of its main files that use TensorFlow.
    Date last_change;
    /// Those days come from a history of commits. Otherwise the code may be any amount older.
    bool has_history = false;

    /// Where its packages are, if it is one that would be installed.
    std::string package_folder;
    bool is_uv_project = false;

    /// Whether a pin of a version that came out on this day is younger than the code, as when a bot has raised it.
    bool is_older_than(Date release) const { return has_history && last_change.plus_months(2) < release; }
};

/// Each of `what` is a folder, a script, a notebook, a manifest or a requirement. `manifest`, unless empty, is read in
/// place of those in the folder. Fails with bad-input.
Result<Codebase> read_codebase(const Strings& what, const std::string& manifest, const ProjectKnowledge& known);

/// From a glance at the files that lie directly in it.
bool looks_like_tensorflow_project(const fs::path& folder);

}  // namespace tensorup
