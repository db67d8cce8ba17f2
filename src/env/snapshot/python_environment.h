#pragma once

#include "catalog/catalog.h"
#include "env/snapshot/interpreter.h"

#include "python/distribution.h"
#include "python/environment.h"

namespace tensorup {

/// An environment as `python` would see it, started in the current folder with the current variables.
struct PythonEnvironment {
    Environment environment;
    /// By its layout, so that one for Windows can be read on Linux.
    Os os = Os::linux;
    /// The interpreter as one starts it, and the program that then runs: on Windows a venv's is only a launcher.
    fs::path python;
    fs::path base_python;
    std::optional<Version> python_version;
    /// As a Binary has it.
    std::string arch = "x86_64";
    /// Why the interpreter gave no answer, if it did not. The rest then comes from the layout.
    std::optional<Finding> python_trouble;
    /// Empty when it gave no answer, or is for another system.
    InterpreterState state;
    /// sys.path. The current folder is on it only where packages were installed into that.
    std::vector<fs::path> import_path;
    /// False when a part of it lies out of sight, so that a package which is not found may yet be there.
    bool path_is_whole = true;
    std::vector<Distribution> distributions;

    /// Those that put a `tensorflow` folder anywhere on the path, or stand for one that does.
    std::vector<Distribution> tensorflows;
    /// The distribution that owns the files; of several, the one whose files are there.
    std::optional<Distribution> tensorflow;
    /// The folder with its code, which in 1.15 to 2.1 is tensorflow_core.
    fs::path package;

    /// The first of that name on the path.
    const Distribution* find(std::string_view name) const;

    /// The first `module_in` along the path; else what an import hook or a zip file supplies.
    fs::path locate(const std::string& module) const;

    /// Whether its Python is the Microsoft Store's.
    bool is_from_store() const;

    /// tensorup changes no system Python, and nothing for another system.
    bool can_be_changed() const;

    /// Whether this file or folder is inside the environment.
    bool holds(const fs::path& path) const;
};

/// The folder of a package, or the file of a module. Empty when there is none.
fs::path module_in(const fs::path& folder, const std::string& module);

/// Runs the interpreter once, and imports nothing of the environment but what its .pth files do.
PythonEnvironment read_python_environment(const Environment& environment, const Catalog& catalog);

/// Whether `path` lies below `folder`, as they are spelled or with their links resolved.
bool is_inside(const fs::path& path, const fs::path& folder);

bool is_on_pythonpath(const fs::path& folder);

}  // namespace tensorup
