#pragma once

#include <nlohmann/json_fwd.hpp>

#include "catalog/catalog.h"
#include "os/process.h"
#include "python/environment.h"

namespace tensorup {

/// Runs the scripts of data/python with an environment's Python, in a folder where nothing can hide its packages.
class Scripts {
  public:
    /// Fails when the folder is no environment, or has lost its Python.
    static Result<Scripts> in(const Environment& environment, const Catalog& catalog);

    /// The first of `arguments` is the script's name; or its path, when it is to run in another folder than its own.
    Outcome run(const Strings& arguments, Variables variables, std::chrono::seconds time_limit,
                const fs::path& folder = {}) const;

    std::string path_of(const std::string& name) const { return to_utf8(folder_.path() / name); }

    /// Hands over each event that a script wrote to the file `name`, and removes that.
    void take_events(const std::string& name, const std::function<void(const nlohmann::json&)>& take) const;

  private:
    Scripts(Environment environment, fs::path python, ScratchFolder folder)
        : environment_(std::move(environment)), python_(std::move(python)), folder_(std::move(folder)) {}

    Environment environment_;
    fs::path python_;
    ScratchFolder folder_;
};

/// A few of the machine's Pythons that hold TensorFlow, other than those of the current folder. None is started.
std::vector<Environment> tensorflows_elsewhere();

/// The error for a folder that is no environment. It offers those of the current folder, and the above.
Finding not_an_environment(const Environment& environment);

/// `--env DIR`, as it is typed in the current folder.
std::string env_option(const Environment& environment);

/// The words for a stage that all the scripts have; nothing for one of a script's own.
std::optional<Text> common_stage_words(const std::string& stage);

}  // namespace tensorup
