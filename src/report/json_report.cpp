#include "report/json_report.h"

#include <nlohmann/json.hpp>

#include "base/credentials.h"
#include "base/decode.h"
#include "machine/machine_json.h"
#include "os/system.h"

namespace tensorup {
namespace {

Json or_null(const std::optional<Version>& version) {
    return version ? Json(version->text()) : Json();
}

Json or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json texts_json(const std::vector<Text>& texts, const Messages& messages) {
    auto list = Json::array();
    for (const auto& text : texts) {
        list.push_back(messages.render(text));
    }
    return list;
}

Json finding_json(const Finding& finding, const Messages& messages) {
    auto evidence = Json::array();
    for (const auto& [text, line] : finding.evidence) {
        evidence.push_back({{"text", messages.render(text)}, {"line", line ? Json(*line) : Json()}});
    }
    return {{"cause", cause_name(finding.cause)},
            {"severity", severity_name(finding.severity)},
            {"summary", messages.render(finding.summary)},
            {"evidence", evidence},
            {"fix", texts_json(finding.fix, messages)}};
}

Json steps_json(const Steps& steps, const Messages& messages) {
    auto list = Json::array();
    for (const auto& step : steps) {
        Json json = {{"title", messages.render(step.title)}};
        if (step.file) {
            json["write"] = step.file->path;
            json["content"] = step.file->content;
        } else {
            json["argv"] = step.command.arguments;
            json["env"] = Json::object();
            for (const auto& [name, value] : step.command.variables) {
                json["env"][name] = value ? Json(*value) : Json();
            }
        }
        if (!step.command.folder.empty()) {
            json["cwd"] = to_utf8(step.command.folder);
        }
        json["optional"] = step.optional;
        json["otherwise"] = steps_json(step.otherwise, messages);
        list.push_back(json);
    }
    return list;
}

Json plan_json(const Plan& plan, const Steps& steps, const Messages& messages) {
    Json json = {{"route", route_name(plan.route)},
                 {"tensorflow", or_null(plan.tensorflow)},
                 {"package", or_null(plan.package)},
                 {"python", or_null(plan.python)},
                 {"python_path", or_null(plan.python_path)},
                 {"gpu", plan.gpu},
                 {"cuda", or_null(plan.cuda)},
                 {"cudnn", or_null(plan.cudnn)},
                 {"pins", plan.pins},
                 {"ceilings", plan.packages.ceilings},
                 {"as_of", plan.packages.uploads.all ? Json(plan.packages.uploads.all->text()) : Json()},
                 {"requirements", plan.packages.project},
                 {"download_mb", plan.download_megabytes > 0 ? Json(plan.download_megabytes) : Json()}};
    if (const auto& build = plan.build) {
        json.update({{"build_system", build->build_system},
                     {"bazel", or_null(build->bazel)},
                     {"compiler", build->compiler},
                     {"compiler_version", or_null(build->compiler_version)},
                     {"xla", build->xla},
                     {"cpu_flags", build->cpu_flags},
                     {"compute_capabilities", spellings(build->capabilities)}});
    }
    json["reasons"] = texts_json(plan.reasons, messages);
    json["alternatives"] = texts_json(plan.alternatives, messages);
    json["steps"] = steps_json(steps, messages);
    return json;
}

Json proof_json(const ProjectProof& proof) {
    const auto count = [](const ProjectProof::Count& some) { return Json{{"passed", some.passed}, {"all", some.all}}; };
    return {{"modules", count(proof.modules)},
            {"names", count(proof.names)},
            {"check", proof.check.empty() ? Json() : Json(proof.check_passed)}};
}

Json verification_json(const Verification& verification) {
    auto checks = Json::array();
    for (const auto& [device, name, passed] : verification.checks) {
        checks.push_back({{"device", device}, {"name", name}, {"passed", passed}});
    }
    return {{"verified", !has_error(verification.findings)},
            {"tensorflow", or_null(verification.tensorflow)},
            {"python", or_null(verification.python)},
            {"location", or_null(verification.location)},
            {"checks", checks},
            {"gpus", verification.gpus ? Json(*verification.gpus) : Json()},
            {"libraries", verification.libraries},
            {"jupyter", verification.ran_cell},
            {"project", verification.project ? proof_json(*verification.project) : Json()}};
}

void hide_all_passwords(Json& json) {
    if (json.is_string()) {
        json = hide_passwords(json.get<std::string>());
    } else if (json.is_structured()) {
        std::for_each(json.begin(), json.end(), hide_all_passwords);
    }
}

std::string document(const Json& body, const Findings& findings, const Messages& messages) {
    Json json = {{"schema", 1}};
    json.update(body);
    json["findings"] = Json::array();
    for (const auto& finding : findings) {
        json["findings"].push_back(finding_json(finding, messages));
    }
    hide_all_passwords(json);
    const auto dump = [&](bool ascii) { return json.dump(2, ' ', ascii, Json::error_handler_t::replace) + "\n"; };
    // PowerShell reads a program's output in the console's code page, and only ASCII comes through that unharmed.
    auto text = dump(host_os() == Os::windows);
    // JSON allows C1 controls in a string, and a terminal obeys them.
    return printable_utf8(text) == text ? text : dump(true);
}

}  // namespace

std::string JsonReport::of(const Json& body, const Findings& findings) const {
    return document(body, findings, messages_);
}

std::string JsonReport::failure(const Findings& findings) const {
    return document(Json::object(), findings, messages_);
}

std::string JsonReport::probe(const Machine& machine, const Findings& findings) const {
    return document(machine_to_json(machine), findings, messages_);
}

std::string JsonReport::plan(const Plan& plan, const Steps& steps, const Findings& findings) const {
    return document(plan_json(plan, steps, messages_), findings, messages_);
}

std::string JsonReport::plan(const Plan& plan, const Steps& steps, const Findings& findings, const Json& more) const {
    auto json = plan_json(plan, steps, messages_);
    json.update(more);
    return document(json, findings, messages_);
}

std::string JsonReport::verification(const Verification& verification, const std::string& environment) const {
    Json json = {{"env", environment}};
    json.update(verification_json(verification));
    return document(json, verification.findings, messages_);
}

std::string JsonReport::installation(const Installation& installation, const Findings& findings,
                                     const Json& build) const {
    const auto& verification = installation.verification;
    Json json = {{"env", installation.layout.root},
                 {"installed", installation.installed},
                 {"changed", installation.changed},
                 {"verified", verification && !has_error(verification->findings)}};
    json.update(plan_json(installation.plan, installation.steps, messages_));
    json["verification"] = verification ? verification_json(*verification) : Json();
    json["build"] = build;
    return document(json, findings, messages_);
}

}  // namespace tensorup
