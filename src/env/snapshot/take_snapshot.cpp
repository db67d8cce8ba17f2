#include "env/snapshot/take_snapshot.h"
#include <future>
#include "env/snapshot/readers.h"
#include "os/venv_config.h"

namespace tensorup {
namespace {

bool is_access_denied(const fs::path& file) {
    std::error_code code;
    return fs::status(file, code).type() == fs::file_type::regular ? !read_bytes(file, 1U << 24U)
                                                                   : code == std::errc::permission_denied;
}

EnvironmentSnapshot read_basics(const PythonEnvironment& env, const Catalog& catalog) {
    const auto is_here = [](const fs::path& folder) { return path_identity(folder) == path_identity("."); };
    EnvironmentSnapshot snapshot{
        .environment = env.environment,
        .os = env.os,
        .can_be_changed = env.can_be_changed(),
        .needs_uv = env.locate("pip").empty() && !venv_setting(env.environment.root, "uv").empty(),
        .python = env.python,
        .python_version = env.python_version,
        .arch = env.arch,
        .is_from_store = env.is_from_store(),
        .path_is_whole = env.path_is_whole,
        .searches_current_folder = env.state.searches_current_folder,
        .has_packages_in_current_folder = std::any_of(env.import_path.begin(), env.import_path.end(), is_here),
        .interpreter = read_interpreter(env, catalog),
        .shadows = read_shadows(env, catalog)};
    for (const auto& distribution : env.distributions) {
        snapshot.packages.push_back(read_package(distribution, env));
    }
    if (env.tensorflow) {
        snapshot.tensorflow = read_package(*env.tensorflow, env);
    }
    for (const auto& other : env.tensorflows) {
        // To hide the system's copy is what a venv is for.
        if (other.site() != env.tensorflow->site() && env.holds(other.site()) &&
            !module_in(other.site(), "tensorflow").empty()) {
            snapshot.hidden_copies.push_back(read_package(other, env));
        }
    }
    return snapshot;
}

}  // namespace

EnvironmentSnapshot take_snapshot(const PythonEnvironment& env, const Machine& machine, const DiagnoseOptions& options,
                                  const Catalog& catalog) {
    auto snapshot = read_basics(env, catalog);
    if (!snapshot.tensorflow || !snapshot.interpreter.starts()) {
        return snapshot;
    }
    // As after `sudo pip install` with a strict umask.
    if (const auto first = env.package / "__init__.py"; is_access_denied(first)) {
        snapshot.unreadable_file = first;
        return snapshot;
    }
    const auto read = [&](const std::string& path) -> std::optional<std::string> {
        auto text = read_bytes(env.package.parent_path() / to_path(path), 1U << 20U);
        return text ? std::optional(std::move(*text)) : std::nullopt;
    };
    snapshot.build = read_tensorflow_build(read, env.os, env.tensorflow->version, catalog);
    // Looking at thousands of files takes about as long as following the libraries.
    auto files = std::async(std::launch::async, [&] { return read_files(env); });
    snapshot.libraries = read_libraries({env, snapshot.build, machine, options, catalog});
    snapshot.dependencies = read_dependencies(env, *snapshot.tensorflow, catalog);
    snapshot.files = files.get();
    return snapshot;
}

}  // namespace tensorup
