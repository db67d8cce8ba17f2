#pragma once

#include "os/files.h"
#include "python/requirement.h"

namespace tensorup {

/// An installed package, by its metadata folder. Each function reads what it needs, and finds nothing in a damaged one.
struct Distribution {
    std::string name;  ///< Normalised.
    Version version;
    fs::path metadata;

    /// The folder on sys.path that holds it.
    fs::path site() const { return metadata.parent_path(); }

    /// With their markers, extras included.
    std::vector<Requirement> requirements() const;

    bool is_from_conda() const;

    /// Of the wheel that it came from, such as cp310-cp310-win_amd64.
    Strings tags() const;

    struct File {
        std::string path;  ///< Below site(), with forward slashes.
        std::optional<long long> size;
        /// As RECORD has it, such as sha256=BASE64. May be empty.
        std::string hash;
    };
    std::vector<File> files() const;

    /// Whether it lists this file. Some only pull in another package, and have no code of their own.
    bool has_file(std::string_view path) const;

    /// Installed with `pip install -e`, so that its code is not in site().
    bool is_editable() const;

    /// Of packages that were installed over each other, the one whose files are there has the highest.
    std::pair<double, long long> currency() const;
};

/// What the name of a metadata folder says.
struct MetadataName {
    std::string package;  ///< Normalised.
    std::string version;  ///< As it is spelled. Empty for the .egg-info of a source tree.
};

/// Nothing for any other entry of a folder.
std::optional<MetadataName> metadata_name(const fs::path& entry);

/// In the order of the folders, which is the order in which they hide each other. Where one folder has a package
/// several times, the one whose files are there comes first.
std::vector<Distribution> distributions_in(const std::vector<fs::path>& folders);

}  // namespace tensorup
