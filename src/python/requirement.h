#pragma once

#include "base/range.h"
#include "base/strings.h"

namespace tensorup {

/// A place in a project. Line 0 is the file as a whole; in a notebook it is the number of a cell.
struct Origin {
    std::string file;
    int line = 0;
};

/// One requirement as pip takes it: `name[extras]specifier; marker`, `name @ url`, or a bare path or URL.
struct Requirement {
    std::string name;  ///< Normalised. Empty for a path or URL that does not give it.
    Strings extras;
    std::string specifier;
    Range range;  ///< What `specifier` means; any version where it uses an epoch or `===`.
    std::string location;
    std::string marker;
    bool editable = false;
    Strings hashes;
    Origin origin;
    /// Its name is conda's, which the index may give to another package.
    bool is_from_conda = false;

    /// Without hashes and `-e`.
    std::string text() const;

    /// As a line of a requirements file.
    std::string line() const;
};

/// PEP 508. The marker is kept but not checked.
std::optional<Requirement> parse_requirement(std::string_view text);

/// An absolute path as a file: URL, in which no space, # or ; can be taken for syntax. Anything else stays as it is.
std::string as_url(const std::string& location);

/// The pips that run on an old Python may read file:///C:/a as /C:/a. All of them take file:///C|/a for a list's name.
std::string url_for_pip(std::string url, const Version& python);

/// PEP 503: "tensorflow-gpu" for "TensorFlow_GPU".
std::string normalize_name(std::string_view name);

/// The names under which the stable releases are published.
bool is_official_tensorflow(std::string_view normalized_name);

/// The packages that put a `tensorflow` folder into an environment, and so must not be installed together.
bool is_tensorflow(std::string_view normalized_name);

}  // namespace tensorup
