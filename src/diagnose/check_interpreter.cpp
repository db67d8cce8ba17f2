#include "diagnose/checks.h"
#include "machine/probe_pythons.h"
#include "os/system.h"

namespace tensorup {
namespace {

Finding not_installed(const Examination& exam) {
    const auto& subject = exam.subject;
    const auto root = to_utf8(subject.environment.root);
    auto finding = error(cause::wrong_environment, say("doctor.not-installed", {{"python", to_utf8(subject.python)}}));
    for (const auto& site : site_folders(subject.environment.root)) {
        for (const auto& one :
             has(subject.import_path, site) ? std::vector<Distribution>() : distributions_in({site})) {
            if (is_tensorflow(one.name)) {
                finding.summary =
                    say("doctor.python-changed",
                        {{"site", to_utf8(site)}, {"python", subject.python_version.value_or(Version()).series()}});
                return finding.with_fix(say("install.other-folder"));
            }
        }
    }
    // pip and python are often not the same Python's.
    for (const auto& other : subject.os == host_os() ? probe_pythons() : std::vector<Python>()) {
        const auto folder = to_path(other.path).parent_path();
        auto sites = site_folders(folder);
        append(sites, site_folders(folder.parent_path()));
        for (const auto& one : distributions_in(sites)) {
            const bool its_own =
                subject.os == Os::windows ||
                (other.version && contains(to_utf8(one.site()), "python" + other.version->series().text() + "/"));
            if (is_tensorflow(one.name) && its_own && finding.evidence.size() < 3) {
                finding = finding.with_evidence(
                    say("doctor.installed-elsewhere",
                        {{"python", other.path}, {"package", one.name}, {"version", one.version}}));
            }
        }
    }
    const bool own_folder = subject.environment.kind != Environment::Kind::prefix;
    return finding.with_fix(
        exam.command(own_folder ? Strings{"tensorup", "install", "--env", root} : Strings{"tensorup", "install"}));
}

/// A wheel is for one series of Python, and pip sees to that; a copied folder or a replaced Python does not.
std::optional<Finding> built_for_another_python(const Examination& exam) {
    const auto& python = exam.subject.python_version;
    const auto tags = exam.subject.tensorflow->tags();
    if (!python || tags.empty()) {
        return std::nullopt;
    }
    const auto own = "cp" + replace_all(python->series().text(), ".", "") + "-";
    const auto fits = [&](const std::string& tag) {
        return !tag.starts_with("cp") || tag.starts_with(own) || contains(tag, "-abi3-");
    };
    if (std::any_of(tags.begin(), tags.end(), fits)) {
        return std::nullopt;
    }
    return error(cause::python_version, say("doctor.other-python", {{"tag", tags[0]}, {"python", python->series()}}))
        .with_fix(exam.command(
            {"tensorup", "install", "--tf", exam.subject.tensorflow->version.text(), "--env", "NEW_FOLDER"}));
}

}  // namespace

Findings check_interpreter(const Examination& exam) {
    const auto& subject = exam.subject;
    Findings findings;
    if (subject.python_trouble) {
        findings.push_back(*subject.python_trouble);
    }
    if (!subject.tensorflow) {
        const auto unlisted = subject.locate("tensorflow");
        findings.push_back(unlisted.empty()
                               ? not_installed(exam)
                               : warning(cause::untested, say("doctor.no-metadata", {{"path", to_utf8(unlisted)}})));
    } else if (const auto finding = built_for_another_python(exam)) {
        findings.push_back(*finding);
    }
    const auto typed = find_program("python").value_or(find_program("python3").value_or(fs::path()));
    if (exam.options.by_default && subject.tensorflow && subject.os == host_os() && !typed.empty() &&
        path_identity(typed.parent_path()) != path_identity(subject.python.parent_path())) {
        findings.push_back(
            note(cause::wrong_environment,
                 say("doctor.not-active", {{"typed", to_utf8(typed)}, {"python", to_utf8(subject.python)}})));
    }
    return findings;
}

Findings check_shadows(const Examination& exam) {
    const auto& subject = exam.subject;
    Findings findings;
    const auto here = absolute_path(".");
    const bool on_path = std::any_of(subject.import_path.begin(), subject.import_path.end(),
                                     [&](const fs::path& folder) { return absolute_path(folder) == here; });
    const bool in_site = has(Strings{"site-packages", "dist-packages"}, to_utf8(here.filename()));
    for (const auto& name :
         in_site || (on_path && is_file(here / "os.py")) ? Strings() : exam.catalog.doctor.shadowable) {
        if (const auto found = module_in(here, name); !found.empty()) {
            // Which other modules a release imports, and how it fares with the wrong one, only running it shows.
            const bool certain = name == "tensorflow" || name == "numpy";
            const auto finding =
                error(cause::shadowed_import, say("doctor.shadowed", {{"path", to_utf8(found)}, {"module", name}}))
                    .with_fix(is_folder(found) ? say("doctor.leave-folder") : say("doctor.rename-file"));
            findings.push_back(certain ? finding : finding.as(Severity::warning));
        }
    }
    const auto loaded = subject.locate("tensorflow");
    if (subject.tensorflow && !loaded.empty() && loaded.parent_path() != here &&
        path_identity(loaded) != path_identity(subject.tensorflow->site() / "tensorflow")) {
        findings.push_back(
            error(cause::shadowed_import, say("verify.shadowed", {{"location", to_utf8(loaded)}}))
                .with_fix(contains(variable("PYTHONPATH").value_or(""), to_utf8(loaded.parent_path().filename()))
                              ? say("verify.shadowed-fix")
                              : say("doctor.rename-file")));
    }
    for (const auto& other : subject.distributions) {
        if (subject.tensorflow && is_tensorflow(other.name) && other.site() != subject.tensorflow->site()) {
            findings.push_back(warning(cause::shadowed_import,
                                       say("doctor.hidden-copy", {{"used", to_utf8(subject.tensorflow->site())},
                                                                  {"version", subject.tensorflow->version},
                                                                  {"hidden", to_utf8(other.site())},
                                                                  {"other", other.version}})));
        }
    }
    return findings;
}

}  // namespace tensorup
