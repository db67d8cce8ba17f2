#pragma once

#include "catalog/catalog.h"
#include "python/environment.h"

namespace tensorup {

struct ImportOptions {
    std::string module = "tensorflow";
    std::optional<std::chrono::seconds> time_limit;

    enum class CurrentFolder {
        ignored,
        /// Its modules hide the installed ones, as they would for the user. Empty ones take their place, so that none
        /// of the user's code runs.
        hides,
        /// Packages were installed into it.
        searched,
    };
    CurrentFolder current_folder = CurrentFolder::ignored;
};

struct ImportResult {
    Outcome outcome;
    /// The modules of the current folder that the import asked for.
    Strings hiding_modules;
};

/// Imports one module in a child process, with the current folder and variables. Writes nothing to the environment.
ImportResult try_import(const Environment& environment, const ImportOptions& options, const Catalog& catalog);

}  // namespace tensorup
