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
    };
    std::vector<File> files() const;
};

/// In the order of the folders, which is the order in which they hide each other.
std::vector<Distribution> distributions_in(const std::vector<fs::path>& folders);

}  // namespace tensorup
