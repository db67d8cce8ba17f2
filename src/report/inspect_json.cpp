#include "report/inspect_json.h"

#include <nlohmann/json.hpp>

#include "compat/gpu_code.h"
#include "inspection/binary_needs.h"

namespace tensorup {
namespace {

Json version_or_null(const std::optional<Version>& version) {
    return version ? Json(version->text()) : Json();
}

/// `sass` and `ptx` hold bare capabilities, and `specific` names those that are there only as an `a` or `f` target.
Json gpu_targets_json(const std::vector<GpuTargets>& sets) {
    Json json = {{"sass", Json::array()}, {"ptx", Json::array()}, {"specific", Json::array()}};
    for (const bool ptx : {false, true}) {
        for (const auto& name : ptx ? ptx_names(sets) : sass_names(sets)) {
            const auto bare = name.substr(0, name.find_first_of("af"));
            json[ptx ? "ptx" : "sass"].push_back(bare);
            if (bare != name) {
                json["specific"].push_back((ptx ? "compute_" : "sm_") + replace_all(name, ".", ""));
            }
        }
    }
    return json;
}

Json runtime_and_cpu_json(const BinaryNeeds& needs) {
    return {{"glibc", version_or_null(needs.glibc)},   {"glibcxx", version_or_null(needs.glibcxx)},
            {"cxxabi", version_or_null(needs.cxxabi)}, {"vc_runtime", version_or_null(needs.vc_runtime)},
            {"cpu_requires", needs.cpu_requires},      {"cpu_dispatches", needs.cpu_dispatches}};
}

const char* format_name(Format format) {
    return format == Format::elf ? "elf" : "pe";
}

Json inspected_binary_json(const InspectedBinary& binary, const OwnLibraries& own) {
    Strings all;
    Strings delayed;
    for (const auto& import : binary.binary.imports) {
        all.push_back(import.library);
        if (import.delayed) {
            delayed.push_back(import.library);
        }
    }
    Json json = {{"path", binary.path},
                 {"format", format_name(binary.binary.format)},
                 {"arch", binary.binary.arch},
                 {"size", binary.size},
                 {"role", binary.role == Role::core ? "core" : (binary.role == Role::part ? "part" : "optional")},
                 {"needs", all},
                 {"delayed", delayed},
                 {"mentions", binary.mentions},
                 {"linker", version_or_null(binary.binary.linker)}};
    json.update(runtime_and_cpu_json(needs_of(binary, own)));
    json.update(gpu_targets_json(binary.gpu));
    auto& sets = json["fatbins"] = Json::array();
    for (const auto& set : binary.gpu) {
        sets.push_back(gpu_targets_json({set}));
        sets.back()["count"] = set.fatbins;
    }
    return json;
}

}  // namespace

std::string inspection_json(const Inspection& inspection, const Findings& findings, const JsonReport& report) {
    const auto kind = inspection.kind;
    auto needed = inspection.needs.linked;
    append(needed, inspection.needs.delayed);
    Json json = {{"name", inspection.name},
                 {"kind", kind == Package::Kind::wheel ? "wheel" : (kind == Package::Kind::folder ? "folder" : "file")},
                 {"format", inspection.format ? Json(format_name(*inspection.format)) : Json()},
                 {"arch", inspection.format ? Json(inspection.arch) : Json()},
                 {"python_abi", inspection.python_abi.empty() ? Json() : Json(inspection.python_abi)},
                 {"needs", needed},
                 {"delayed", inspection.needs.delayed},
                 {"run_time", inspection.cuda.run_time},
                 {"mentions", inspection.needs.mentioned}};
    json.update(runtime_and_cpu_json(inspection.needs));
    json["cuda"] = version_or_null(inspection.cuda.cuda);
    json["cuda_built_with"] = version_or_null(inspection.cuda.built_with);
    json["cudnn"] = version_or_null(inspection.cuda.cudnn);
    json["cudnn_built_with"] = version_or_null(inspection.cuda.cudnn_built_with);
    json.update(gpu_targets_json(inspection.gpu));
    auto& binaries = json["binaries"] = Json::array();
    const OwnLibraries own(inspection);
    for (const auto& binary : inspection.binaries) {
        binaries.push_back(inspected_binary_json(binary, own));
    }
    return report.of(json, findings);
}

}  // namespace tensorup
