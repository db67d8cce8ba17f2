#pragma once

#include <functional>

#include "catalog/catalog.h"

namespace tensorup {

/// What a TensorFlow package's own text files say of how it was built.
struct TensorflowBuild {
    bool cuda = false;
    /// The toolkit that compiled it, which may be later than the libraries that it asks for.
    std::optional<Version> built_with;
    /// As far as the files give it, which may be the major alone.
    std::optional<Version> cudnn;
    /// The file names that it opens at run time, all of which a GPU needs. They are put together in code, so the
    /// binaries do not hold them. The driver's library is not among them.
    Strings cuda_libraries;
    /// What its start-up check on Windows loads through ctypes, before any of its own code.
    Strings checked_dlls;
};

/// Gives a file of the package by its path below site-packages, with forward slashes; nothing when it is not there.
using PackageReader = std::function<std::optional<std::string>(const std::string& path)>;

/// Where the files are silent, as in old releases, the catalog's entry for `version` fills in.
TensorflowBuild read_tensorflow_build(const PackageReader& read, Os os, const Version& version, const Catalog& catalog);

}  // namespace tensorup
