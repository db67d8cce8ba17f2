#include "env/snapshot/python_environment.h"

#include "env/snapshot/extensions.h"
#include "os/entries.h"
#include "os/system.h"
#include "os/venv_config.h"

namespace tensorup {
namespace {

void find_interpreter(PythonEnvironment& env) {
    const auto& root = env.environment.root;
    const auto launcher = root / "Scripts" / "python.exe";
    const bool for_windows =
        is_file(launcher) || is_file(root / "python.exe") || (is_folder(root / "Scripts") && !is_folder(root / "bin"));
    env.os = for_windows ? Os::windows : (is_folder(root / "bin") ? Os::linux : host_os());
    if (env.os == Os::linux) {
        env.python = env.environment.python().value_or(root / "bin/python");
        env.base_python = real_path(env.python);
        return;
    }
    env.python = is_file(root / "python.exe") ? root / "python.exe" : launcher;
    // Before 3.7.2 a venv has a copy of the interpreter, with its DLLs.
    const auto home = venv_setting(root, "home");
    const bool is_copy = is_file(root / "Scripts/python3.dll") || home.empty();
    env.base_python = is_copy ? env.python : to_path(home) / "python.exe";
}

void ask_python_of(PythonEnvironment& env, const Catalog& catalog) {
    Strings modules = {"tensorflow"};
    for (const auto& [package, module] : catalog.doctor.needed_to_import) {
        if (!contains(module, "/")) {
            modules.push_back(module);
        }
    }
    auto state = ask_interpreter(env.environment, env.python, modules);
    if (!state) {
        env.python_trouble = state.error();
        return;
    }
    env.state = std::move(*state);
    env.python_version = env.state.version;
    env.import_path = env.state.path;
    // A script may stand in the interpreter's place.
    if (!env.state.program.empty()) {
        env.base_python = env.state.program;
    }
}

/// "3.10.13.final.0" is virtualenv's spelling.
std::optional<Version> python_version_in(const std::string& text) {
    auto parts = split(text, ".");
    parts.resize(std::min<size_t>(parts.size(), 3));
    return parts.size() > 1 ? Version::parse(join(parts, ".")) : std::nullopt;
}

void go_by_layout(PythonEnvironment& env) {
    const auto& root = env.environment.root;
    env.import_path = site_folders(root);
    env.path_is_whole = !env.python_trouble && lower(venv_setting(root, "include-system-site-packages")) != "true";
    Strings versions = {venv_setting(root, "version"), venv_setting(root, "version_info")};
    for (const auto& site : env.import_path) {
        versions.push_back(replace_all(to_utf8(site.parent_path().filename()), "python", ""));
    }
    for (const auto& file : list_folder(root)) {
        if (const auto name = lower(to_utf8(file.filename())); name.starts_with("python3") && name.ends_with(".dll")) {
            versions.push_back("3." + name.substr(7, name.size() - 11));
        }
    }
    for (const auto& text : versions) {
        if (!env.python_version) {
            env.python_version = python_version_in(text);
        }
    }
}

/// `pip install --target .` makes the current folder the first place for packages.
void add_current_folder(PythonEnvironment& env) {
    const auto here = absolute_path(".");
    const auto installed = env.state.searches_current_folder ? distributions_in({here}) : std::vector<Distribution>();
    if (env.os == host_os() && std::any_of(installed.begin(), installed.end(), [](const Distribution& d) {
            return d.metadata.extension() == ".dist-info";
        })) {
        std::erase_if(env.import_path, [&](const fs::path& f) { return path_identity(f) == path_identity(here); });
        env.import_path.insert(env.import_path.begin(), here);
    }
}

void find_tensorflow(PythonEnvironment& env, const Catalog& catalog) {
    const auto has_code = [](const Distribution& d) { return d.has_file("tensorflow/__init__.py"); };
    // Other makers have their own names for it: tensorflow-rocm, nvidia-tensorflow, tf-nightly-intel.
    std::copy_if(env.distributions.begin(), env.distributions.end(), std::back_inserter(env.tensorflows),
                 [&](const Distribution& d) {
                     return is_tensorflow(d.name) ||
                            ((contains(d.name, "tensorflow") || d.name.starts_with("tf-")) && has_code(d));
                 });
    // Metadata can outlive its files, and the import then goes on to the next folder.
    const auto is_there = [](const Distribution& d) {
        return !module_in(d.site(), "tensorflow").empty() || d.is_editable();
    };
    // Windows wheels of some releases only pull in tensorflow-intel.
    const auto is_truer = [&](const Distribution& a, const Distribution& b) {
        return has_code(a) != has_code(b) ? has_code(a) : a.currency() > b.currency();
    };
    auto& best = env.tensorflow;
    for (const auto& one : env.tensorflows) {
        if (!best || (best->site() == one.site() ? is_truer(one, *best) : !is_there(*best) && is_there(one))) {
            best = one;
        }
    }
    if (best) {
        const auto linked = best->is_editable() ? env.locate("tensorflow") : fs::path();
        const auto site = linked.empty() ? best->site() : linked.parent_path();
        const bool split_up = is_folder(site / "tensorflow_core") && best->version < catalog.since.has_one_folder;
        env.package = site / (split_up ? "tensorflow_core" : "tensorflow");
    }
}

}  // namespace

const Distribution* PythonEnvironment::find(std::string_view name) const {
    const auto found =
        std::find_if(distributions.begin(), distributions.end(), [&](const Distribution& d) { return d.name == name; });
    return found != distributions.end() ? &*found : nullptr;
}

fs::path module_in(const fs::path& folder, const std::string& module) {
    auto place = (folder / module).make_preferred();
    if (is_file(place / "__init__.py") || is_file(place / "__init__.pyc")) {
        return place;
    }
    return is_file(place += ".py") ? place : fs::path();
}

fs::path PythonEnvironment::locate(const std::string& module) const {
    for (const auto& folder : import_path) {
        if (auto found = module_in(folder, module); !found.empty()) {
            return found;
        }
    }
    const auto told = state.modules.find(module);
    return told != state.modules.end() ? told->second : fs::path();
}

bool PythonEnvironment::is_from_store() const {
    return os == Os::windows && contains(lower(to_utf8(base_python)), "windowsapps");
}

bool PythonEnvironment::can_be_changed() const {
    return (environment.kind == Environment::Kind::venv || environment.kind == Environment::Kind::conda) &&
           os == host_os();
}

bool PythonEnvironment::holds(const fs::path& path) const {
    return is_inside(path, environment.root);
}

bool is_inside(const fs::path& path, const fs::path& folder) {
    const auto below = [](const fs::path& inner, const fs::path& outer) {
        return to_utf8(inner).starts_with(to_utf8(outer / ""));
    };
    return below(absolute_path(path), absolute_path(folder)) ||
           below(to_path(path_identity(path)), to_path(path_identity(folder)));
}

bool is_on_pythonpath(const fs::path& folder) {
    const auto entries = split(variable("PYTHONPATH").value_or(""), host_os() == Os::windows ? ";" : ":");
    return std::any_of(entries.begin(), entries.end(), [&](const std::string& entry) {
        return path_identity(absolute_path(to_path(entry))) == path_identity(folder);
    });
}

PythonEnvironment read_python_environment(const Environment& environment, const Catalog& catalog) {
    PythonEnvironment env{environment};
    find_interpreter(env);
    if (env.os == host_os()) {
        ask_python_of(env, catalog);
    }
    if (env.import_path.empty()) {
        go_by_layout(env);
    }
    // A venv's launcher is for the same architecture as the Python that it starts.
    env.arch = arch_of(env.base_python).value_or(env.state.is_32_bit ? "x86" : arch_of(env.python).value_or("x86_64"));
    add_current_folder(env);
    env.distributions = distributions_in(env.import_path);
    find_tensorflow(env, catalog);
    return env;
}

}  // namespace tensorup
