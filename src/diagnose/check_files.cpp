#include "diagnose/checks.h"
#include "diagnose/extensions.h"
#include "diagnose/import_reach.h"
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
    const auto files = kernels.empty() ? std::vector<Distribution::File>() : subject.tensorflow->files();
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

std::optional<Finding> mixed_packages(const Examination& exam) {
    const auto& own = *exam.subject.tensorflow;
    Strings names;
    for (const auto& one : exam.subject.tensorflows) {
        if (exam.subject.tensorflows.size() > 1 && one.site() == own.site() && one.has_file("tensorflow/__init__.py")) {
            names.push_back(one.name + " " + one.version.text());
        }
    }
    if (names.size() < 2) {
        const auto stray = own.is_from_conda() || own.is_editable() ? std::nullopt : stray_kernel(exam.subject);
        return stray ? std::optional(warning(cause::broken_install, say("doctor.stray-alone", {{"path", *stray}}))
                                         .with_fix(say("doctor.delete-stray")))
                     : std::nullopt;
    }
    // Mostly the later one covers the earlier, and works until either is removed.
    const auto finding = warning(cause::broken_install, say("doctor.mixed", {{"packages", join(names, ", ")}}))
                             .with_fix(exam.reinstall_fix());
    const auto stray = stray_kernel(exam.subject);
    return stray ? finding.as(Severity::error).with_evidence(say("doctor.stray-kernel", {{"path", *stray}})) : finding;
}

struct LostFile {
    std::string path;
    bool is_empty = false;
    bool stops_import = false;
};

std::vector<LostFile> lost_files(const Subject& subject) {
    const auto& own = *subject.tensorflow;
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
                unavoidable = unavoidable_imports(subject.package);
            }
            // A folder serves as a package without its empty __init__.py.
            const bool stops = (size != 0 && unavoidable.contains(module_name_of(path))) ||
                               contains(path, "/_pywrap_tensorflow_internal.");
            lost.push_back({path, !gone, stops});
        }
    }
    // Where there is no list, or it leaves these out.
    if (lost.empty() && subject.locate("tensorflow").empty()) {
        lost.push_back({"tensorflow/__init__.py", false, true});
    } else if (lost.empty() && is_file(subject.package / "python/pywrap_tensorflow.py") &&
               tensorflow_extension(subject.package, std::nullopt).empty()) {
        lost.push_back({"tensorflow/python/_pywrap_tensorflow_internal", false, true});
    }
    std::stable_partition(lost.begin(), lost.end(), [](const LostFile& file) { return file.stops_import; });
    return lost;
}

}  // namespace

std::optional<Finding> check_access(const Subject& subject) {
    const auto file = subject.package / "__init__.py";
    std::error_code code;
    const bool denied = fs::status(file, code).type() == fs::file_type::regular ? !read_bytes(file, 1U << 24U)
                                                                                : code == std::errc::permission_denied;
    if (!denied) {
        return std::nullopt;
    }
    return error(cause::permission, say("doctor.unreadable", {{"path", to_utf8(file)}}))
        .with_fix(say("doctor.make-readable", {{"site", to_utf8(subject.package.parent_path())}}));
}

Findings check_files(const Examination& exam) {
    const auto& own = *exam.subject.tensorflow;
    Findings findings;
    if (const auto mixed = mixed_packages(exam)) {
        findings.push_back(*mixed);
    }
    if (const auto lost = lost_files(exam.subject); !lost.empty()) {
        // People cut what they do not use out of an image, to make it smaller.
        const auto what =
            say("doctor.files-lost", {{"count", lost.size()}, {"package", own.name}, {"version", own.version}});
        auto finding = lost[0].stops_import
                           ? error(cause::broken_install, what)
                           : warning(cause::broken_install, say("doctor.lost-may-matter", {{"what", what}}));
        for (size_t i = 0; i < std::min<size_t>(lost.size(), 3); ++i) {
            finding = finding.with_evidence(lost[i].is_empty ? say("doctor.file-empty", {{"path", lost[i].path}})
                                                             : say("doctor.file-missing", {{"path", lost[i].path}}));
        }
        findings.push_back(finding.with_fix(exam.reinstall_fix()));
    }
    return findings;
}

}  // namespace tensorup
