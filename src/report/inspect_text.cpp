#include "report/inspect_text.h"

#include "diagnose/gpu_code.h"
#include "jobs/inspect/requirements.h"

namespace tensorup {
namespace {

class InspectionWriter {
  public:
    InspectionWriter(const TextReport& report, bool verbose) : report_(report), verbose_(verbose) {}

    std::string package(const Inspection& inspection) const {
        const auto& use = inspection.cuda;
        return report_.row(say("report.system"), {system(*inspection.format, inspection.arch)}) +
               names(say("report.pythons"), split(inspection.python_abi, ".")) +
               requirements(inspection.needs, use.run_time, inspection.arch) +
               loaded_version(say("inspect.cuda"), use.cuda, use.built_with) +
               loaded_version(say("inspect.cudnn"), use.cudnn, use.cudnn_built_with) + gpu_code(inspection.gpu);
    }

    std::string binary(const InspectedBinary& binary, const OwnLibraries& own) const {
        auto needs = requirements_of(binary, own);
        needs.linked.clear();
        needs.delayed.clear();
        for (const auto& import : binary.binary.imports) {
            (import.delayed ? needs.delayed : needs.linked).push_back(import.library);
        }
        needs.mentioned = binary.mentions;
        const auto role = binary.role == Role::core   ? say("inspect.core")
                          : binary.role == Role::part ? say("inspect.part")
                                                      : say("inspect.optional");
        std::vector<Text> sets;
        for (const auto& set : binary.gpu) {
            sets.push_back(say("inspect.fatbins", {{"count", set.fatbins}, {"targets", targets({set})}}));
        }
        const auto rows = requirements(needs, {}, binary.binary.arch) + report_.row("", binary.cpu.evidence) +
                          report_.row(say("report.gpus"), sets);
        auto text = report_.line(
            say("inspect.binary",
                {{"path", binary.path}, {"system", system(binary.binary.format, binary.binary.arch)}, {"role", role}}));
        for (const auto& line : split_lines(rows)) {
            text += line.empty() ? "" : "  " + line + "\n";
        }
        return text;
    }

  private:
    static Text system(Format format, const std::string& arch) {
        return std::string(os_name(format == Format::pe ? Os::windows : Os::linux)) + " " + arch;
    }

    static std::string feature_words(const Strings& features) {
        return replace_all(replace_all(upper(join(features, " ")), "PNI", "SSE3"), "SSE4_", "SSE4.");
    }

    static Text list_or_none(const Strings& words) {
        return words.empty() ? say("report.none") : Text(join(words, " "));
    }

    static Text targets(const std::vector<GpuTargets>& sets) {
        return say("inspect.targets",
                   {{"sass", list_or_none(sass_names(sets))}, {"ptx", list_or_none(ptx_names(sets))}});
    }

    /// Wrapped, and cut after `most_lines` unless verbose.
    std::string names(const Text& label, const Strings& words, size_t most_lines = 3) const {
        std::vector<Text> lines;
        for (size_t i = 0; i < words.size(); ++i) {
            if (!lines.empty() && lines.back().literal.size() + words[i].size() < 100) {
                lines.back().literal += " " + words[i];
            } else if (verbose_ || lines.size() < most_lines) {
                lines.emplace_back(words[i]);
            } else {
                lines.back() = say("inspect.cut", {{"names", lines.back()}, {"count", words.size() - i}});
                break;
            }
        }
        return report_.row(label, lines);
    }

    static std::vector<Text> runtimes(const Requirements& needs) {
        std::vector<Text> lines;
        if (needs.glibc) {
            lines.push_back(say("inspect.glibc", {{"version", *needs.glibc}}));
        }
        if (needs.glibcxx) {
            const auto gcc = first_gcc_with(*needs.glibcxx);
            lines.push_back(gcc ? say("inspect.libstdcxx-of", {{"version", *needs.glibcxx}, {"gcc", *gcc}})
                                : say("inspect.libstdcxx", {{"version", *needs.glibcxx}}));
        }
        if (needs.vc_runtime) {
            lines.push_back(say("inspect.vc-runtime", {{"version", *needs.vc_runtime}}));
        }
        return lines;
    }

    std::string requirements(const Requirements& needs, const Strings& run_time, const std::string& arch) const {
        auto linked = needs.linked;
        std::erase_if(linked,
                      [&](const std::string& name) { return !verbose_ && lower(name).starts_with("api-ms-win-"); });
        std::vector<Text> cpu;
        if (arch == "x86_64") {
            cpu.push_back(needs.cpu_requires.empty()
                              ? say("inspect.cpu-baseline")
                              : say("inspect.cpu-requires", {{"features", feature_words(needs.cpu_requires)}}));
        }
        if (!needs.cpu_dispatches.empty()) {
            cpu.push_back(say("inspect.cpu-dispatches", {{"features", feature_words(needs.cpu_dispatches)}}));
        }
        return report_.row(say("inspect.runtime"), runtimes(needs)) + names(say("inspect.links"), linked) +
               names(say("inspect.delays"), needs.delayed) + names(say("inspect.opens"), run_time) +
               names(say("inspect.names"), needs.mentioned, 1) + report_.row(say("report.cpu"), cpu);
    }

    std::string loaded_version(const Text& label, const std::optional<Version>& loaded,
                               const std::optional<Version>& built) const {
        if (!loaded) {
            return "";
        }
        return report_.row(
            label, {built && built != loaded ? say("inspect.built-with", {{"loaded", *loaded}, {"built", *built}})
                                             : Text(*loaded)});
    }

    std::string gpu_code(const std::vector<GpuTargets>& sets) const {
        return sets.empty() ? "" : report_.row(say("report.gpus"), {targets(sets)});
    }

    const TextReport& report_;
    bool verbose_;
};

Text inspection_verdict(const Findings& findings) {
    const auto any = [&](auto test) { return std::any_of(findings.begin(), findings.end(), test); };
    if (any([](const Finding& f) { return f.cause == cause::bad_input; })) {
        return say("inspect.unreadable");
    }
    if (has_error(findings)) {
        return say("inspect.misfit");
    }
    return any([](const Finding& f) { return f.severity == Severity::warning; }) ? say("inspect.fits-with-limits")
                                                                                 : say("inspect.fits");
}

}  // namespace

std::string inspection_text(const Inspection& inspection, const Findings& findings, bool verbose,
                            const TextReport& report) {
    if (!inspection.format) {
        return (has_error(findings) ? "" : report.line(say("inspect.no-binaries", {{"name", inspection.name}}))) +
               report.findings(findings);
    }
    const InspectionWriter writer(report, verbose);
    const OwnLibraries own(inspection);
    const auto& binaries = inspection.binaries;
    std::string text;
    for (size_t i = 0; verbose && i < binaries.size(); ++i) {
        text += writer.binary(binaries[i], own) + "\n";
    }
    const auto core =
        std::count_if(binaries.begin(), binaries.end(), [](const auto& b) { return b.role == Role::core; });
    text += report.line(
        binaries.size() == 1 ? Text(inspection.name)
        : core == 0          ? say("inspect.libraries", {{"name", inspection.name}, {"count", binaries.size()}})
                    : say("inspect.package", {{"name", inspection.name}, {"count", binaries.size()}, {"core", core}}));
    return text + writer.package(inspection) + report.line(inspection_verdict(findings)) + report.findings(findings);
}

}  // namespace tensorup
