#include "env/snapshot/extensions.h"
#include "env/snapshot/import_reach.h"
#include "env/snapshot/readers.h"
#include "os/system.h"
#include "python/marker.h"

namespace tensorup {
namespace {

/// Whether `import tensorflow` fails for want of this package, which TensorFlow declares. `imports` is filled when
/// it is first needed.
bool is_wanting(const std::string& package, const PythonEnvironment& env, const Catalog& catalog,
                std::set<std::string>& imports) {
    const auto& needed = catalog.doctor.needed_to_import;
    const auto known = std::find_if(needed.begin(), needed.end(), [&](const auto& n) { return n.first == package; });
    const auto* installed = env.find(package);
    const auto is_its_egg = [&](const fs::path& entry) {
        return entry.extension() == ".egg" && normalize_name(to_utf8(entry.filename())).starts_with(package + "-");
    };
    if (std::any_of(env.import_path.begin(), env.import_path.end(), is_its_egg)) {
        return false;
    }
    if (known != needed.end()) {
        return env.locate(known->second).empty() && (installed == nullptr || !installed->is_editable());
    }
    const auto module = replace_all(package, "-", "_");
    if (installed != nullptr || !env.locate(module).empty() || has(env.state.settled_modules, module)) {
        return false;
    }
    if (imports.empty()) {
        imports = unavoidable_imports(env.package);
    }
    return imports.contains(module);
}

bool comes_before_environment(const fs::path& site, const PythonEnvironment& env) {
    const auto& path = env.import_path;
    const auto own = std::find_if(path.begin(), path.end(), [&](const fs::path& folder) {
        return folder.filename() == "site-packages" && env.holds(folder);
    });
    return own != path.end() && std::find(path.begin(), own, site) != own;
}

}  // namespace

PackageFacts read_package(const Distribution& distribution, const PythonEnvironment& env) {
    const auto& name = distribution.name;
    const auto site = distribution.site();
    PackageFacts package{name,
                         distribution.version,
                         site,
                         distribution.is_from_conda(),
                         is_file(distribution.metadata / "direct_url.json"),
                         env.holds(site),
                         is_on_pythonpath(site)};
    package.overrides_environment = env.can_be_changed()
                                        ? !package.is_in_environment && comes_before_environment(site, env)
                                        : package.is_on_pythonpath;
    if (name.starts_with("tf-") || name.starts_with("tensorflow") || (env.tensorflow && name == env.tensorflow->name)) {
        package.requirements = distribution.requirements();
        std::erase_if(package.requirements, [&](const Requirement& requirement) {
            return !marker_holds(requirement.marker, env.os, env.python_version.value_or(Version("3.10")))
                        .value_or(false);
        });
    }
    return package;
}

DependencyFacts read_dependencies(const PythonEnvironment& env, const PackageFacts& tensorflow,
                                  const Catalog& catalog) {
    DependencyFacts facts;
    std::set<std::string> imports;
    for (const auto& requirement : tensorflow.requirements) {
        if (env.path_is_whole && is_wanting(requirement.name, env, catalog, imports)) {
            facts.missing.push_back(requirement.name);
        }
    }
    const auto* numpy = env.find("numpy");
    if (const auto folder = env.locate("numpy"); numpy != nullptr && !numpy->is_editable() &&
                                                 folder.parent_path() == numpy->site() && is_folder(folder / "core")) {
        facts.numpy = folder;
        facts.numpy_core = numpy_extension(folder, env.python_version);
        facts.is_numpy_for_this_python = is_named_for(facts.numpy_core, env.python_version);
    }
    Strings paths = {protobuf_sample_file};
    for (const auto& conflict : catalog.doctor.conflicts) {
        paths.push_back(conflict.file);
    }
    for (const auto& path : paths) {
        if (!path.empty() && !facts.files.contains(path)) {
            facts.files[path] = read_bytes(env.package / path, 4U << 20U).value_or("");
        }
    }
    if (const auto* protobuf = env.find("protobuf")) {
        facts.protobuf_uses_upb = !list_folder(protobuf->site() / "google/_upb").empty() &&
                                  variable("PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION").value_or("upb") == "upb";
        facts.protobuf_checks_version =
            lower(variable("TEMPORARILY_DISABLE_PROTOBUF_VERSION_CHECK").value_or("")) != "true" ||
            !is_file(protobuf->site() / "google/protobuf/runtime_version.py");
    }
    return facts;
}

}  // namespace tensorup
