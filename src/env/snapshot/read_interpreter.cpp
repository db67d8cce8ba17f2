#include "env/snapshot/extensions.h"
#include "env/snapshot/readers.h"
#include "machine/probe_pythons.h"
#include "os/system.h"

namespace tensorup {
namespace {

/// pip and python are often not the same Python's.
void find_in_other_pythons(const PythonEnvironment& env, InterpreterFacts& facts) {
    for (const auto& other : probe_pythons()) {
        const auto folder = to_path(other.path).parent_path();
        auto sites = site_folders(folder);
        for (const auto& prefix : {folder.parent_path(), folder.parent_path() / "local"}) {
            append(sites, site_folders(prefix));
        }
        if (other.origin != "venv") {
            append(sites, site_folders(home_folder() / ".local"));
        }
        for (const auto& one : distributions_in(sites)) {
            const bool its_own =
                env.os == Os::windows ||
                (other.version && contains(to_utf8(one.site()), "python" + other.version->series().text() + "/"));
            if (is_tensorflow(one.name) && its_own) {
                facts.elsewhere.emplace_back(other.path, PackageFacts{one.name, one.version});
            }
        }
    }
}

void look_for_tensorflow(const PythonEnvironment& env, InterpreterFacts& facts) {
    const auto unlisted = env.locate("tensorflow");
    const bool is_whole = !unlisted.empty() && !tensorflow_extension(unlisted, std::nullopt).empty();
    // One on PYTHONPATH is told among the shadows.
    if (!unlisted.empty() && (is_whole || !is_on_pythonpath(unlisted.parent_path()))) {
        facts.unlisted_tensorflow = unlisted;
        facts.unlisted_is_partial = is_folder(unlisted) && !is_whole;
        return;
    }
    for (const auto& one : distributions_in(site_folders(env.environment.root))) {
        if (is_tensorflow(one.name) && !has(env.import_path, one.site())) {
            facts.unsearched_site = one.site();
            return;
        }
    }
    for (const auto& folder : env.import_path) {
        // Python takes an empty `tensorflow` for a package. The other is what pip leaves of a failed removal.
        for (const auto& remains : {folder / "tensorflow", folder / "~ensorflow"}) {
            if (is_folder(remains)) {
                facts.remains.push_back(remains);
            }
        }
    }
    if (env.os == host_os()) {
        find_in_other_pythons(env, facts);
    }
}

}  // namespace

InterpreterFacts read_interpreter(const PythonEnvironment& env, const Catalog& catalog) {
    InterpreterFacts facts{env.python_trouble};
    if (!facts.starts()) {
        return facts;
    }
    for (const auto& [package, module] : catalog.doctor.needed_to_import) {
        if (package == standard_library && env.state.modules.contains(module) && env.locate(module).empty()) {
            facts.missing_standard_modules.push_back(module);
        }
    }
    if (!env.tensorflow) {
        look_for_tensorflow(env, facts);
        return facts;
    }
    facts.wheel_tags = env.tensorflow->tags();
    const auto typed = find_program("python").value_or(find_program("python3").value_or(fs::path()));
    if (env.os == host_os() && path_identity(typed.parent_path()) != path_identity(env.python.parent_path())) {
        facts.typed_python = typed;
    }
    return facts;
}

}  // namespace tensorup
