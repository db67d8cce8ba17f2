#include "diagnose/checks.h"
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
std::optional<std::string> stray_kernel(const Subject& subject) {
    const auto kernels = list_folder(subject.package / "core/kernels");
    const auto files = subject.tensorflow->files();
    for (const auto& kernel : kernels) {
        const auto name = to_utf8(kernel.filename());
        if (is_native_file(name) && std::none_of(files.begin(), files.end(), [&](const auto& file) {
                return file.path.ends_with("/kernels/" + name);
            })) {
            return to_utf8(kernel);
        }
    }
    return std::nullopt;
}

std::optional<Finding> mixed_packages(const Examination& exam) {
    const auto& own = *exam.subject.tensorflow;
    Strings names;
    for (const auto& one : exam.subject.distributions) {
        if (is_tensorflow(one.name) && one.site() == own.site() &&
            look_through_links(one.metadata / "RECORD").size > 4096) {
            names.push_back(one.name + " " + one.version.text());
        }
    }
    if (names.size() < 2) {
        return std::nullopt;
    }
    // Mostly the later one covers the earlier, and works until either is removed.
    const auto finding = warning(cause::broken_install, say("doctor.mixed", {{"packages", join(names, ", ")}}))
                             .with_fix(exam.reinstall_fix());
    const auto stray = stray_kernel(exam.subject);
    return stray ? finding.as(Severity::error).with_evidence(say("doctor.stray-kernel", {{"path", *stray}})) : finding;
}

}  // namespace

Findings check_files(const Examination& exam) {
    const auto& own = *exam.subject.tensorflow;
    Findings findings;
    if (const auto mixed = mixed_packages(exam)) {
        findings.push_back(*mixed);
    }
    // conda's recipes move and rewrite the libraries after pip has listed them.
    const bool from_conda = own.is_from_conda();
    std::vector<Text> lost;
    for (const auto& [path, size] : own.files()) {
        if (!is_code(path) || (from_conda && is_native_file(path))) {
            continue;
        }
        const auto facts = look_through_links(own.site() / to_path(path));
        if (facts.kind == EntryKind::none) {
            lost.push_back(say("doctor.file-missing", {{"path", path}}));
        } else if (size > 0 && facts.size == 0) {
            lost.push_back(say("doctor.file-empty", {{"path", path}}));
        }
    }
    if (lost.empty() && exam.subject.locate("tensorflow").empty()) {
        lost.push_back(say("doctor.file-missing", {{"path", "tensorflow/__init__.py"}}));
    }
    if (!lost.empty()) {
        auto finding =
            error(cause::broken_install,
                  say("doctor.files-lost", {{"count", lost.size()}, {"package", own.name}, {"version", own.version}}));
        for (size_t i = 0; i < std::min<size_t>(lost.size(), 3); ++i) {
            finding = finding.with_evidence(lost[i]);
        }
        findings.push_back(finding.with_fix(exam.reinstall_fix()));
    }
    return findings;
}

}  // namespace tensorup
