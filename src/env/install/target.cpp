#include "env/install/target.h"

#include "env/install/environment_python.h"
#include "messages/install.h"
#include "python/package_set.h"

namespace tensorup {
namespace {

bool has_conda_tensorflow(const Environment& environment) {
    const auto records = list_folder(environment.root / "conda-meta");
    return std::any_of(records.begin(), records.end(), [](const fs::path& record) {
        // NAME-VERSION-BUILD.json
        auto parts = split(to_utf8(record.stem()), "-");
        parts.resize(parts.size() > 2 ? parts.size() - 2 : 0);
        return is_tensorflow(join(parts, "-")) || join(parts, "-") == "tensorflow-base";
    });
}

}  // namespace

fs::path default_environment(bool reading) {
    const auto active = active_environment();
    const bool skip = active && Environment::at(*active).is_conda_base() && (!reading || path_exists(".venv"));
    return active && !skip ? *active : ".venv";
}

Result<> check_installable(const Environment& environment) {
    const Text root = to_utf8(environment.root);
    if (environment.kind == Environment::Kind::prefix) {
        return fail(error(Cause::wrong_environment, msg::install::system_python({.env = root}))
                        .with_fix(msg::install::other_folder()));
    }
    if (environment.kind == Environment::Kind::other) {
        return fail(error(Cause::bad_input, msg::install::not_an_environment({.env = root}))
                        .with_fix(msg::install::other_folder()));
    }
    return {};
}

Result<> bind_to_environment(Request& request, const Environment& environment) {
    TRY(check_installable(environment));
    if (environment.kind == Environment::Kind::nothing) {
        return {};
    }
    const Text root = to_utf8(environment.root);
    const auto answer = read_environment_python(environment);
    TRY(answer);
    const auto& python = *answer;
    if (!request.python.contains(*python.version)) {
        return fail(error(Cause::python_version, msg::install::other_python({.env = root, .python = *python.version}))
                        .with_fix(msg::install::other_folder()));
    }
    request.existing = {python, environment.kind == Environment::Kind::conda};
    for (const auto& [name, package] : read_package_set(environment.layout(), *python.version)) {
        request.existing->packages[name] = package.version;
    }
    if (has_conda_tensorflow(environment)) {
        if (request.route.value_or(Route::conda) != Route::conda || !request.wheel.empty()) {
            return fail(error(Cause::package_conflict, msg::install::conda_tensorflow({.env = root}))
                            .with_fix(msg::install::other_folder()));
        }
        request.route = Route::conda;
        return {};
    }
    for (const auto& [name, version] :
         installed_packages(to_path(environment.layout().site_packages(*python.version)))) {
        if (is_tensorflow(name)) {
            request.existing->tensorflows[name] = version;
        }
    }
    return {};
}

}  // namespace tensorup
