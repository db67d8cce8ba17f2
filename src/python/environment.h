#pragma once

#include <map>

#include "os/process.h"
#include "python/layout.h"

namespace tensorup {

/// A folder on this machine, as a Python environment.
struct Environment {
    enum class Kind {
        nothing,  ///< Not there, empty but for tensorup's own folder, or left by an install that was undone.
        venv,
        conda,
        prefix,  ///< A Python installation of its own, such as /usr.
        other,
    };

    static Environment at(const fs::path& folder);

    Layout layout() const;

    /// Nothing when it has no interpreter, or only a link to one that is gone.
    std::optional<fs::path> python() const;

    /// The environment that holds conda itself, which a broken install would take down with it.
    bool is_conda_base() const;

    fs::path root;
    Kind kind = Kind::nothing;
};

/// Where a prefix of either system keeps its packages.
std::vector<fs::path> site_folders(const fs::path& prefix);

/// What the interpreter of an environment that is not activated needs: on Windows, conda keeps its DLLs on PATH.
Variables activation_variables(const Layout& layout);

/// The activated venv or conda environment.
std::optional<fs::path> active_environment();

/// The first few venvs and conda environments among the folders of the current one.
std::vector<Environment> environments_here();

/// Versions by normalised name, from the names of the metadata folders alone.
using InstalledPackages = std::map<std::string, std::string>;

InstalledPackages installed_packages(const fs::path& site_packages);

}  // namespace tensorup
