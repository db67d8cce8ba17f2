#include "env/snapshot/extensions.h"
#include "env/snapshot/import_reach.h"
#include "env/snapshot/readers.h"
#include "os/entries.h"

namespace tensorup {
namespace {

bool is_native_file(std::string_view path) {
    return path.ends_with(".so") || path.ends_with(".pyd") || path.ends_with(".dll") || contains(path, ".so.");
}

/// Headers are nine tenths of the files, and serve only to compile operations.
bool is_code(std::string_view path) {
    return path.starts_with("tensorflow") && !contains(path, "/include/") &&
           (path.ends_with(".py") || is_native_file(path));
}

/// On import TensorFlow loads every library in core/kernels, those that another version left there too.
std::optional<std::string> stray_kernel(const PythonEnvironment& env) {
    const auto kernels = list_folder(env.package / "core/kernels");
    const auto files = kernels.empty() ? std::vector<Distribution::File>() : env.tensorflow->files();
    for (const auto& kernel : kernels) {
        const auto name = to_utf8(kernel.filename());
        if (is_native_file(name) && !files.empty() && std::none_of(files.begin(), files.end(), [&](const auto& file) {
                return file.path.ends_with("/kernels/" + name);
            })) {
            return to_utf8(kernel);
        }
    }
    return std::nullopt;
}

std::vector<LostFile> lost_files(const PythonEnvironment& env) {
    const auto& own = *env.tensorflow;
    // conda's recipes move and rewrite the libraries after pip has listed them.
    const bool from_conda = own.is_from_conda();
    std::vector<LostFile> lost;
    std::set<std::string> unavoidable;
    for (const auto& [path, size, hash] : own.files()) {
        if (!is_code(path) || (from_conda && is_native_file(path))) {
            continue;
        }
        const auto facts = look_through_links(own.site() / to_path(path));
        const bool gone = facts.kind == EntryKind::none && !is_file(own.site() / to_path(path + "c"));
        if (gone || (facts.kind == EntryKind::file && size > 0 && facts.size == 0)) {
            if (unavoidable.empty()) {
                unavoidable = unavoidable_imports(env.package);
            }
            // A folder serves as a package without its empty __init__.py.
            const bool stops = (size != 0 && unavoidable.contains(module_name_of(path))) ||
                               contains(path, "/_pywrap_tensorflow_internal.");
            lost.push_back({path, !gone, stops});
        }
    }
    // Where there is no list, or it leaves these out.
    if (lost.empty() && env.locate("tensorflow").empty()) {
        lost.push_back({"tensorflow/__init__.py", false, true});
    } else if (lost.empty() && is_file(env.package / "python/pywrap_tensorflow.py") &&
               tensorflow_extension(env.package, std::nullopt).empty()) {
        lost.push_back({"tensorflow/python/_pywrap_tensorflow_internal", false, true});
    }
    std::stable_partition(lost.begin(), lost.end(), [](const LostFile& file) { return file.stops_import; });
    return lost;
}

}  // namespace

FileFacts read_files(const PythonEnvironment& env) {
    const auto& own = *env.tensorflow;
    FileFacts facts{.lost = lost_files(env)};
    for (const auto& one : env.tensorflows) {
        if (env.tensorflows.size() > 1 && one.site() == own.site() && one.has_file("tensorflow/__init__.py")) {
            facts.mixed.push_back(one.name + " " + one.version.text());
        }
    }
    if (facts.mixed.size() == 1) {
        facts.mixed.clear();
    }
    if (!facts.mixed.empty() || (!own.is_from_conda() && !own.is_editable())) {
        facts.stray_kernel = stray_kernel(env);
    }
    return facts;
}

}  // namespace tensorup
