#include "report/doctor_report.h"

#include <nlohmann/json.hpp>

#include "os/system.h"
#include "report/machine_rows.h"

namespace tensorup {
namespace {

std::string status_of(const Diagnosis::Item& item) {
    if (!item.findings) {
        return "skipped";
    }
    const auto any = [&](Severity severity) {
        return std::any_of(item.findings->begin(), item.findings->end(),
                           [&](const Finding& f) { return f.severity == severity; });
    };
    return any(Severity::error) ? "error" : (any(Severity::warning) ? "warning" : "ok");
}

bool was_imported(const Diagnosis& diagnosis) {
    return std::any_of(diagnosis.checklist.begin(), diagnosis.checklist.end(),
                       [](const Diagnosis::Item& item) { return item.name == "import" && item.findings; });
}

Rows checklist_rows(const Diagnosis& diagnosis) {
    const std::map<std::string, Text> names = {
        {"python", say("checklist.python")}, {"shadows", say("checklist.shadows")},
        {"files", say("checklist.files")},   {"libraries", say("checklist.libraries")},
        {"cpu", say("checklist.cpu")},       {"packages", say("checklist.packages")},
        {"import", say("checklist.import")}, {"gpu", say("checklist.gpu")}};
    const std::map<std::string, Text> marks = {{"ok", say("checklist.ok")},
                                               {"warning", say("checklist.warning")},
                                               {"error", say("checklist.error")},
                                               {"skipped", say("checklist.skipped")}};
    Rows rows;
    for (const auto& item : diagnosis.checklist) {
        rows.push_back({marks.at(status_of(item)), {names.at(item.name)}});
    }
    return rows;
}

Text subject_words(const Subject& subject) {
    const Text root = to_utf8(subject.environment.root);
    const auto python = subject.python_version ? Text(*subject.python_version) : say("report.unknown");
    return subject.tensorflow ? say("checklist.of", {{"env", root},
                                                     {"package", subject.tensorflow->name},
                                                     {"version", subject.tensorflow->version},
                                                     {"python", python}})
                              : say("checklist.of-none", {{"env", root}, {"python", python}});
}

/// Only these, since any other may hold a secret.
Table variables_table() {
    const auto variables = all_variables();
    Table table;
    for (const std::string name : {"PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV",
                                   "CONDA_PREFIX", "CUDA_PATH", "CUDA_HOME", "CUDA_VISIBLE_DEVICES", "XLA_FLAGS",
                                   "TF_USE_LEGACY_KERAS", "KERAS_BACKEND", "PIP_INDEX_URL"}) {
        if (const auto found = variables.find(name); found != variables.end()) {
            const auto parts =
                split(found->second, !name.ends_with("PATH") ? "" : (host_os() == Os::windows ? ";" : ":"));
            for (size_t i = 0; i < std::max<size_t>(parts.size(), 1); ++i) {
                table.rows.push_back({i == 0 ? name : "", parts.empty() ? "" : parts[i]});
            }
        }
    }
    return table;
}

Chart count_chart(const Text& title, const std::map<std::string, size_t>& counts) {
    Chart chart{title};
    for (const auto& [name, count] : counts) {
        chart.bars.push_back({name, static_cast<double>(count), count});
    }
    return chart;
}

/// A stray folder among them is how two CUDAs, or two C++ runtimes, come to be mixed.
std::vector<Chart> doctor_charts(const Examined& examined) {
    const auto& [subject, diagnosis] = examined;
    std::map<std::string, size_t> libraries;
    for (const auto& [name, path] : diagnosis.libraries) {
        const auto file = to_path(path);
        ++libraries[to_utf8(subject.holds(file) ? subject.environment.root : file.parent_path())];
    }
    std::map<std::string, size_t> packages;
    for (const auto& distribution : subject.distributions) {
        ++packages[to_utf8(distribution.site())];
    }
    std::vector charts = {count_chart(say("page.libraries-by-folder"), libraries),
                          count_chart(say("page.packages-by-folder"), packages)};
    std::erase_if(charts, [](const Chart& chart) { return chart.bars.empty(); });
    return charts;
}

}  // namespace

Page examination_page(const Examined& examined, const Findings& findings, const Machine& machine) {
    const auto& [subject, diagnosis] = examined;
    Table packages;
    for (const auto& distribution : subject.distributions) {
        packages.rows.push_back({distribution.name + "==" + distribution.version.text()});
        if (!subject.holds(distribution.site())) {
            packages.rows.back().emplace_back(to_utf8(distribution.site()));
        }
    }
    Table libraries;
    for (const auto& [name, path] : diagnosis.libraries) {
        libraries.rows.push_back({name, path});
    }
    return {"tensorup doctor",
            {{.title = say("page.environment"), .lines = {subject_words(subject)}},
             findings_section(findings),
             {.title = say("page.checks"), .rows = checklist_rows(diagnosis), .charts = doctor_charts(examined)},
             {say("page.machine"), machine_rows(machine)},
             {.title = say("page.packages"), .table = packages, .folded = true},
             {.title = say("page.libraries"), .table = libraries, .folded = true},
             {.title = say("page.variables"), .table = variables_table(), .folded = true}}};
}

std::string examination_text(const Examined& examined, const TextReport& text) {
    const auto& [subject, diagnosis] = examined;
    auto lines = text.line(subject_words(subject));
    for (const auto& [mark, name] : checklist_rows(diagnosis)) {
        lines += "  " + text.row(mark, name);
    }
    const auto findings = diagnosis.findings();
    lines += text.findings(findings);
    if (has_error(findings) || !subject.tensorflow) {
        return lines;
    }
    return lines + text.line(was_imported(diagnosis) ? say("checklist.imports") : say("checklist.clean"));
}

std::string examination_json(const Examined& examined, const std::optional<Installation>& repair,
                             const Findings& findings, const JsonReport& json) {
    const auto& [subject, diagnosis] = examined;
    Json body = {{"env", to_utf8(subject.environment.root)},
                 {"package", subject.tensorflow ? Json(subject.tensorflow->name) : Json()},
                 {"tensorflow", subject.tensorflow ? Json(subject.tensorflow->version.text()) : Json()},
                 {"python", subject.python_version ? Json(subject.python_version->text()) : Json()},
                 {"checks", Json::array()},
                 {"libraries", Json::array()},
                 {"import_tried", was_imported(diagnosis)},
                 {"repairable", !diagnosis.repair.is_empty()},
                 {"repaired", repair && repair->changed}};
    for (const auto& item : diagnosis.checklist) {
        body["checks"].push_back({{"name", item.name}, {"status", status_of(item)}});
    }
    for (const auto& [name, path] : diagnosis.libraries) {
        body["libraries"].push_back({{"name", name}, {"path", path}});
    }
    return json.of(body, findings);
}

}  // namespace tensorup
