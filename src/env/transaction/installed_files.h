#pragma once

#include <map>
#include <set>

#include "base/strings.h"
#include "os/files.h"

// What the packages of an environment say that they own. A "name" here is a path below the environment's folder, with
// forward slashes.

namespace tensorup {

/// On Windows, letter case does not count.
struct NameOrder {
    bool operator()(const std::string& one, const std::string& other) const;
};
using FileNames = std::set<std::string, NameOrder>;

/// Empty for a path that is not below `root`.
std::string name_below(const fs::path& root, const fs::path& path);

/// Adds the files and links at or below `name`. A link is followed only if it is `name` itself and `follow` is set.
void add_files_below(const fs::path& root, const std::string& name, FileNames& names, bool follow = false);

struct ListedFile {
    std::optional<long long> size;
    /// In hexadecimal. Empty where the package gives none.
    std::string sha256;

    /// Whether nothing that is listed speaks against this being the file.
    bool matches(const fs::path& file) const;
};

/// A package of pip's or of conda's, also one that is half installed or half removed.
struct PackageFiles {
    /// Normalised.
    std::string name;
    std::string version;
    /// The name of its metadata folder, or of its record in conda-meta.
    std::string metadata;
    /// The files of that which are there.
    FileNames metadata_files;
    std::map<std::string, ListedFile, NameOrder> files;
    /// The names of the packages that it requires, under any condition.
    Strings needs;
    bool from_conda = false;
    bool from_location = false;
    /// An installer has finished with it.
    bool complete = false;
};

/// A Python package that conda installed is there once, as conda's.
std::vector<PackageFiles> read_package_files(const fs::path& root);

/// Python makes these again from their source.
bool is_compiled_python(std::string_view name);

}  // namespace tensorup
