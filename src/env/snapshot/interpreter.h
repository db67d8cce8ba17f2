#pragma once

#include "python/environment.h"

namespace tensorup {

/// What an interpreter says of itself once it has started. Variables, .pth files and wrapper scripts have had their
/// effect by then, so none of them has to be modelled.
struct InterpreterState {
    std::optional<Version> version;
    /// sys.path, without the current folder.
    std::vector<fs::path> path;
    bool searches_current_folder = true;
    /// Built in or imported already, so that no file can hide them.
    Strings settled_modules;
    /// Where its finders would take each module that it was asked about; empty for one that they do not find. Python 2
    /// does not say.
    std::map<std::string, fs::path> modules;
    bool is_32_bit = false;

    // Linux
    fs::path program;
    std::optional<std::string> library_path;
    std::vector<fs::path> mapped_libraries;
};

/// Starts it in the current folder with the current variables, and imports nothing of the environment but what its
/// .pth files do. The failure says why it does not start.
Result<InterpreterState> ask_interpreter(const Environment& environment, const fs::path& python,
                                         const Strings& modules);

}  // namespace tensorup
