#include "plan/candidate.h"

namespace tensorup {
namespace {

/// Newest first.
std::vector<Tool> tools_called(std::string_view name, const Machine& machine) {
    auto tools = *machine.tools;
    std::erase_if(tools, [&](const Tool& tool) { return tool.name != name || !tool.version; });
    std::stable_sort(tools.begin(), tools.end(), [](const Tool& a, const Tool& b) { return a.version > b.version; });
    return tools;
}

/// Each cuDNN is built for one CUDA under the same file name. One that was copied into another toolkit is that one's.
std::vector<Tool> cudnns_for(const Version& cuda, const Machine& machine) {
    const auto toolkits = tools_called("cuda", machine);
    auto cudnns = tools_called("cudnn", machine);
    std::erase_if(cudnns, [&](const Tool& cudnn) {
        return !cudnn.path.empty() && std::any_of(toolkits.begin(), toolkits.end(), [&](const Tool& toolkit) {
            return toolkit.path == cudnn.path &&
                   !toolkit.version->starts_with(cuda.first(cuda.number(0) >= 11 ? 1 : 2));
        });
    });
    return cudnns;
}

void add_dll_folder(const Tool& tool, const char* below, const Machine& machine, Candidate& candidate) {
    if (machine.os_kind == os_name(Os::windows) && !tool.path.empty() &&
        !has(candidate.cuda_folders, tool.path + below)) {
        candidate.cuda_folders.push_back(tool.path + below);
    }
}

void require_toolkit(Candidate& candidate, std::string_view cuda_cause, const Machine& machine) {
    const auto& cuda = *candidate.cuda;
    for (const auto& toolkit : tools_called("cuda", machine)) {
        if (toolkit.version->starts_with(cuda)) {
            add_dll_folder(toolkit, "\\bin", machine, candidate);
            for (const auto& cupti : tools_called("cupti", machine)) {
                if (cupti.version == toolkit.version) {
                    add_dll_folder(cupti, "", machine, candidate);
                }
            }
            return;
        }
    }
    auto finding = error(cuda_cause, say("plan.cuda-not-installed", {{"cuda", cuda}}))
                       .with_fix(say("plan.get-cuda", {{"cuda", cuda}}));
    candidate.fit.findings.push_back(machine.os_kind == os_name(Os::windows) && candidate.route != Route::source
                                         ? finding.with_fix(say("plan.cuda-installer"))
                                         : finding);
}

void require_cudnn(Candidate& candidate, const Machine& machine) {
    const auto cuda = *candidate.cuda;
    const auto cudnn = *candidate.cudnn;
    const auto installed = cudnns_for(cuda, machine);
    const bool same_minor = candidate.version < Version("1.8");
    for (const auto& tool : installed) {
        const auto& version = *tool.version;
        const bool only_major = version.size() == 1 && cudnn.starts_with(version);
        if (only_major) {
            candidate.fit.findings.push_back(
                warning(cause::untested, say("plan.cudnn-minor-unknown", {{"major", version}, {"cudnn", cudnn}})));
        }
        if (only_major || (version.starts_with(cudnn.first(same_minor ? 2 : 1)) && version >= cudnn)) {
            candidate.cudnn = only_major ? cudnn : version.series();
            add_dll_folder(tool, "\\bin", machine, candidate);
            return;
        }
    }
    auto finding = error(cause::cudnn_missing, say("plan.cudnn-not-installed", {{"cudnn", cudnn}, {"cuda", cuda}}));
    if (!installed.empty()) {
        const auto wanted = same_minor ? Text(cudnn) : say("plan.cudnn-or-later", {{"cudnn", cudnn}});
        finding = error(cause::cudnn_version,
                        say("plan.cudnn-other", {{"cudnn", wanted}, {"installed", *installed.front().version}}));
    }
    candidate.fit.findings.push_back(
        finding.with_fix(machine.os_kind == os_name(Os::windows)
                             ? say("plan.get-cudnn-windows", {{"cudnn", cudnn}, {"cuda", cuda.series()}})
                             : say("plan.get-cudnn", {{"cudnn", cudnn}, {"cuda", cuda}})));
}

}  // namespace

void require_installed_cuda(Candidate& candidate, std::string_view cuda_cause, const Machine& machine) {
    if (machine.tools) {
        require_toolkit(candidate, cuda_cause, machine);
        require_cudnn(candidate, machine);
    } else {
        candidate.fit.findings.push_back(warning(
            cause::untested, say("plan.cuda-unknown", {{"cuda", *candidate.cuda}, {"cudnn", *candidate.cudnn}})));
    }
}

}  // namespace tensorup
