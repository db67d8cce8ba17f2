#pragma once

#include "catalog/catalog.h"
#include "machine/machine.h"
#include "plan/request.h"
#include "python/distribution.h"
#include "python/environment.h"

namespace tensorup {

/// An environment as `python` would see it, started in the current folder with the current variables.
struct Subject {
    Environment environment;
    /// By its layout, so that one for Windows can be read on Linux.
    Os os = Os::linux;
    /// The interpreter as one starts it, and the program that then runs: on Windows a venv's is only a launcher.
    fs::path python;
    fs::path base_python;
    std::optional<Version> python_version;
    /// Why the interpreter gave no answer, if it did not. The rest then comes from the layout.
    std::optional<Finding> python_trouble;
    /// sys.path, without the current folder.
    std::vector<fs::path> import_path;
    std::vector<Distribution> distributions;

    /// The distribution that owns the files; of several, the one that was installed last.
    std::optional<Distribution> tensorflow;
    /// The folder with its code, which in 1.15 to 2.1 is tensorflow_core.
    fs::path package;

    /// The first of that name on the path.
    const Distribution* find(std::string_view name) const;

    /// The first `module_in` along the path.
    fs::path locate(const std::string& module) const;
};

/// The folder of a package, or the file of a module. Empty when there is none.
fs::path module_in(const fs::path& folder, const std::string& module);

/// Runs the interpreter once, and imports nothing of the environment but what its .pth files do.
Subject read_subject(const Environment& environment);

/// Where a prefix of either system keeps its packages.
std::vector<fs::path> site_folders(const fs::path& prefix);

}  // namespace tensorup
