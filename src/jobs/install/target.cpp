#include "jobs/install/target.h"

#include "machine/probe.h"
#include "machine/probe_pythons.h"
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

/// Runs its interpreter once. The failure says why that gave no answer.
Result<Python> python_of(const Environment& environment) {
    const Text root = to_utf8(environment.root);
    const auto broken = error(cause::broken_install, say("verify.no-python", {{"env", root}}));
    const auto program = environment.python();
    if (!program) {
        return fail(broken.with_fix(say("sign.broken-fix")));
    }
    // A virus scanner or a folder in the cloud can hold up a healthy one for long.
    const auto [python, outcome] = ask_python(*program, probe_time_limit() * 12);
    if (python.version) {
        return python;
    }
    if (outcome.ending == Ending::timed_out) {
        return fail(cause::timeout, say("probe.no-answer", {{"what", python.path}}));
    }
    const auto lines = split(outcome.detail + "\n" + outcome.err, "\r\n");
    return fail((lines.empty() ? broken : broken.with_evidence(lines.back().substr(0, 300)))
                    .with_fix(say("install.python-fix")));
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
        return fail(error(cause::wrong_environment, say("install.system-python", {{"env", root}}))
                        .with_fix(say("install.other-folder")));
    }
    if (environment.kind == Environment::Kind::other) {
        return fail(error(cause::bad_input, say("install.not-an-environment", {{"env", root}}))
                        .with_fix(say("install.other-folder")));
    }
    return {};
}

Result<> bind_to_environment(Request& request, const Environment& environment) {
    TRY(check_installable(environment));
    if (environment.kind == Environment::Kind::nothing) {
        return {};
    }
    const Text root = to_utf8(environment.root);
    const auto answer = python_of(environment);
    TRY(answer);
    const auto& python = *answer;
    if (!request.python.contains(*python.version)) {
        return fail(
            error(cause::python_version, say("install.other-python", {{"env", root}, {"python", *python.version}}))
                .with_fix(say("install.other-folder")));
    }
    request.existing = {python, environment.kind == Environment::Kind::conda};
    for (const auto& [name, package] : read_package_set(environment.layout(), *python.version)) {
        request.existing->packages[name] = package.version;
    }
    if (has_conda_tensorflow(environment)) {
        if (request.route.value_or(Route::conda) != Route::conda || !request.wheel.empty()) {
            return fail(error(cause::package_conflict, say("install.conda-tensorflow", {{"env", root}}))
                            .with_fix(say("install.other-folder")));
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
