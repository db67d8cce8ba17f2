#include "diagnose/checks.h"
#include "messages/advice.h"
#include "messages/doctor.h"
#include "messages/install.h"
#include "python/wheel_name.h"

namespace tensorup {
namespace {

Finding not_installed(const CheckContext& context) {
    const auto& snapshot = context.snapshot;
    const auto& facts = snapshot.interpreter;
    if (!facts.unsearched_site.empty()) {
        return error(Cause::wrong_environment,
                     msg::doctor::python_changed({.python = snapshot.python_version.value_or(Version()).series(),
                                                  .site = to_utf8(facts.unsearched_site)}))
            .with_fix(msg::install::other_folder());
    }
    if (check_python({}, {.bits = snapshot.arch == "x86" ? 32 : 64})) {
        return error(Cause::python_arch, msg::doctor::python_32_bit({.python = to_utf8(snapshot.python)}))
            .with_fix(context.command({"tensorup", "install", "--env", "NEW_FOLDER"}));
    }
    auto finding = error(Cause::wrong_environment, msg::doctor::not_installed({.python = to_utf8(snapshot.python)}));
    for (const auto& path : facts.remains) {
        finding.evidence.push_back({msg::doctor::remains({.path = to_utf8(path)})});
    }
    for (const auto& [python, one] : facts.elsewhere) {
        if (finding.evidence.size() < 3) {
            finding.evidence.push_back(
                {msg::doctor::installed_elsewhere({.package = one.name, .python = python, .version = one.version})});
        }
    }
    Strings install = {"tensorup", "install"};
    if (snapshot.environment.kind != Environment::Kind::prefix) {
        append(install, {"--env", to_utf8(snapshot.environment.root)});
    }
    return finding.with_fix(context.command(install));
}

/// An install that is cut short leaves the files that it came to, and writes the metadata last.
Finding without_metadata(const CheckContext& context) {
    const Text path = to_utf8(context.snapshot.interpreter.unlisted_tensorflow);
    if (!context.snapshot.interpreter.unlisted_is_partial) {
        return warning(Cause::untested, msg::doctor::no_metadata({.path = path}));
    }
    const auto finding = error(Cause::broken_install, msg::doctor::half_installed({.path = path}))
                             .with_fix(msg::doctor::delete_and_install({.path = path}));
    return context.machine.windows.long_paths == false
               ? finding.with_evidence(msg::doctor::maybe_long_path()).with_fix(msg::advice::long_path_fix())
               : finding;
}

/// A wheel is for one series of Python, and pip sees to that; a copied folder or a replaced Python does not.
std::optional<Finding> built_for_another_python(const CheckContext& context) {
    const auto& python = context.snapshot.python_version;
    const auto& tags = context.snapshot.interpreter.wheel_tags;
    const auto fits = [&](const std::string& tag) {
        const auto wheel = parse_wheel_name("tensorflow-0-" + tag + ".whl");
        return !wheel || !check_python({.versions = wheel->pythons}, {python->series()});
    };
    if (!python || tags.empty() || std::any_of(tags.begin(), tags.end(), fits)) {
        return std::nullopt;
    }
    const auto& package = *context.snapshot.tensorflow;
    return error(Cause::python_version, msg::doctor::other_python({.python = python->series(), .tag = tags[0]}))
        .with_fix(package.overrides_environment ? context.override_fix(package)
                                                : context.command({"tensorup", "install", "--tf",
                                                                   package.version.text(), "--env", "NEW_FOLDER"}));
}

}  // namespace

Findings check_interpreter(const CheckContext& context) {
    const auto& snapshot = context.snapshot;
    const auto& facts = snapshot.interpreter;
    Findings findings;
    append(findings, facts.trouble);
    if (!facts.starts()) {
        return findings;
    }
    const Text python = to_utf8(snapshot.python);
    for (const auto& module : facts.missing_standard_modules) {
        findings.push_back(error(Cause::broken_install, msg::doctor::python_lacks({.module = module, .python = python}))
                               .with_fix(msg::doctor::whole_python()));
    }
    if (!snapshot.tensorflow) {
        const auto finding = facts.unlisted_tensorflow.empty() ? not_installed(context) : without_metadata(context);
        findings.push_back(snapshot.path_is_whole ? finding : finding.as(Severity::warning));
        return findings;
    }
    append(findings, built_for_another_python(context));
    if (context.options.by_default && !facts.typed_python.empty()) {
        findings.push_back(note(Cause::wrong_environment,
                                msg::doctor::not_active({.python = python, .typed = to_utf8(facts.typed_python)})));
    }
    return findings;
}

}  // namespace tensorup
