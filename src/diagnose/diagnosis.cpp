#include "diagnose/diagnosis.h"

#include <future>

#include "diagnose/process_model.h"

namespace tensorup {
namespace {

/// A runtime that has every export may still be too old for the code: from 14.40 a mutex is laid out differently.
Findings check_vc_runtime(const ProcessModel& process, const Examination& exam) {
    const auto& all = process.loader.libraries();
    const auto runtime = std::find_if(
        all.begin(), all.end(), [](const Library& l) { return lower(to_utf8(l.path.filename())) == "msvcp140.dll"; });
    if (runtime == all.end() || !runtime->binary.file_version) {
        return {};
    }
    const auto& version = *runtime->binary.file_version;
    auto needed = exam.catalog.release_near(exam.subject.tensorflow->version).vc_runtime;
    if (const auto* main = process.main_module(); main != nullptr && main->binary.linker >= Version("14.40")) {
        needed = Version("14.40");
    }
    if (version >= needed) {
        return {};
    }
    const auto path = to_utf8(absolute_path(runtime->path));
    return {warning(cause::vc_runtime,
                    say("doctor.vc-runtime-old", {{"path", path}, {"version", version}, {"needed", needed}}))
                .with_fix(contains(lower(path), "system32") ? say("sign.vc-runtime-fix")
                                                            : say("doctor.update-copy", {{"path", path}}))};
}

void check_native_code(const Examination& exam, Diagnosis& diagnosis) {
    ProcessModel process(exam);
    if (!process.has_native_code()) {
        append(diagnosis.checklist, {{"libraries"}, {"cpu"}, {"packages", check_packages(exam)}, {"import"}, {"gpu"}});
        return;
    }
    auto libraries = explain_load_failures(process.loader.take_failures(), say("doctor.no-import"), exam);
    const bool loads = !has_error(libraries);
    append(libraries, loads ? check_vc_runtime(process, exam) : Findings());
    append(diagnosis.checklist,
           {{"libraries", libraries}, {"cpu", check_instructions(process, exam)}, {"packages", check_packages(exam)}});
    // What a release links to is told already, and the rest may well come with it.
    const auto gpu = loads ? check_gpu(process, exam) : std::nullopt;
    append(diagnosis.checklist, {{"import"}, {"gpu", gpu}});
    diagnosis.gpu = exam.build.cuda && (gpu || diagnosis.repair.cuda);
    for (const auto& library : process.loader.libraries()) {
        diagnosis.libraries.emplace_back(to_utf8(library.path.filename()), to_utf8(real_path(library.path)));
    }
}

}  // namespace

Diagnosis::Item& Diagnosis::item(std::string_view name) {
    return *std::find_if(checklist.begin(), checklist.end(), [&](const Item& one) { return one.name == name; });
}

Findings Diagnosis::findings() const {
    Findings all;
    for (const auto& item : checklist) {
        append(all, item.findings.value_or(Findings()));
    }
    sort_by_severity(all);
    return all;
}

Diagnosis diagnose(const Subject& subject, const Machine& machine, const DiagnoseOptions& options,
                   const Catalog& catalog) {
    Diagnosis diagnosis;
    Examination exam{subject, machine, options, catalog, diagnosis.repair};
    const auto interpreter = check_interpreter(exam);
    // Without the interpreter's own path and libraries, the other checks would find faults that are not there.
    const bool starts = !subject.python_trouble || subject.python_trouble->severity != Severity::error;
    diagnosis.checklist = {{"python", interpreter},
                           {"shadows", starts ? std::optional(check_shadows(exam)) : std::nullopt}};
    if (!subject.tensorflow || !starts) {
        append(diagnosis.checklist, {{"files"}, {"libraries"}, {"cpu"}, {"packages"}, {"import"}, {"gpu"}});
        return diagnosis;
    }
    const auto read = [&](const std::string& path) -> std::optional<std::string> {
        auto text = read_bytes(subject.package.parent_path() / to_path(path), 1U << 20U);
        return text ? std::optional(std::move(*text)) : std::nullopt;
    };
    exam.build = read_tensorflow_build(read, subject.os, subject.tensorflow->version, catalog);
    if (const auto denied = check_access(subject)) {
        append(diagnosis.checklist,
               {{"files", Findings{*denied}}, {"libraries"}, {"cpu"}, {"packages"}, {"import"}, {"gpu"}});
        return diagnosis;
    }
    // Looking at thousands of files takes about as long as following the libraries.
    Repair of_files;
    auto files = std::async(std::launch::async, [&, build = exam.build] {
        return check_files({subject, machine, options, catalog, of_files, build});
    });
    diagnosis.checklist.push_back({"files"});
    check_native_code(exam, diagnosis);
    diagnosis.item("files").findings = files.get();
    diagnosis.repair.reinstall = diagnosis.repair.reinstall || of_files.reinstall;
    return diagnosis;
}

}  // namespace tensorup
