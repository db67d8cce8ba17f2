#include "env/snapshot/extensions.h"
#include "env/snapshot/readers.h"

namespace tensorup {
namespace {

/// The folders of the user's that come before Python's own, in order.
std::vector<fs::path> folders_in_front(const PythonEnvironment& env) {
    std::vector<fs::path> folders;
    if (env.state.searches_current_folder) {
        folders.push_back(absolute_path("."));
    }
    for (const auto& folder : env.import_path) {
        if (is_on_pythonpath(folder) && (folders.empty() || path_identity(folder) != path_identity(folders[0]))) {
            folders.push_back(folder);
        }
    }
    std::erase_if(folders, [](const fs::path& folder) { return is_file(folder / "os.py"); });
    return folders;
}

/// Whether `found` stands in the way of the module that is meant, and is not that module, installed there.
bool hides_another(const fs::path& found, const std::string& module, const PythonEnvironment& env,
                   const Catalog& catalog) {
    const auto here = path_identity(found.parent_path());
    if (module == "tensorflow") {
        return !env.tensorflow ? tensorflow_extension(found, std::nullopt).empty()
                               : here != path_identity(env.package.parent_path());
    }
    const bool holds_packages =
        std::any_of(env.distributions.begin(), env.distributions.end(), [&](const Distribution& d) {
            return d.metadata.extension() == ".dist-info" && path_identity(d.site()) == here;
        });
    const auto has_other = [&](const fs::path& folder) {
        // Among installed packages only a backport, such as enum34, is out of place.
        return path_identity(folder) != here && (!holds_packages || is_file(folder / "os.py")) &&
               (!module_in(folder, module).empty() || is_folder(folder / module));
    };
    return std::any_of(env.import_path.begin(), env.import_path.end(), has_other) ||
           (env.state.path.empty() &&
            has(catalog.doctor.needed_to_import, std::pair(std::string(standard_library), module)));
}

Shadow shadow_at(const fs::path& found, const std::string& module, Shadow::Origin origin) {
    const auto core = (module == "numpy" ? numpy_extension : tensorflow_extension)(found, std::nullopt);
    return {module, found, origin, is_folder(found), !core.empty()};
}

}  // namespace

std::vector<Shadow> read_shadows(const PythonEnvironment& env, const Catalog& catalog) {
    std::vector<Shadow> shadows;
    Strings seen = env.state.settled_modules;
    for (const auto& folder : folders_in_front(env)) {
        for (const auto& name : catalog.doctor.shadowable) {
            const auto found = module_in(folder, name);
            if (!found.empty() && !has(seen, name) && hides_another(found, name, env, catalog)) {
                seen.push_back(name);
                shadows.push_back(
                    shadow_at(found, name,
                              is_on_pythonpath(folder) ? Shadow::Origin::pythonpath : Shadow::Origin::current_folder));
            }
        }
    }
    // From a .pth file, or the user's own site-packages.
    const auto loaded = env.locate("tensorflow");
    if (env.tensorflow && !loaded.empty() && !has(seen, "tensorflow") &&
        hides_another(loaded, "tensorflow", env, catalog)) {
        shadows.push_back(shadow_at(loaded, "tensorflow", Shadow::Origin::other));
    }
    return shadows;
}

}  // namespace tensorup
