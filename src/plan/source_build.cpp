#include "plan/candidate.h"
#include "plan/packages.h"
#include "plan/python_choice.h"

namespace tensorup {
namespace {

/// Always explicit: each release's default is wrong for some CPU, and cl ignores -march=native. AVX-512 is left out,
/// since it has failed to compile.
Strings cpu_flags(const Situation& situation) {
    const auto cpu = [&](const char* feature) { return cpu_has(situation.machine, feature); };
    if (situation.os == Os::windows) {
        // cl ignores /arch:SSE2 on x64, but an empty answer would bring back the default, /arch:AVX.
        return {cpu("avx2") ? "/arch:AVX2" : (cpu("avx") ? "/arch:AVX" : "/arch:SSE2")};
    }
    Strings flags = {"-msse2"};
    for (const auto& [feature, flag] : {std::pair{"pni", "-msse3"},
                                        {"ssse3", "-mssse3"},
                                        {"sse4_1", "-msse4.1"},
                                        {"sse4_2", "-msse4.2"},
                                        {"avx", "-mavx"},
                                        {"avx2", "-mavx2"}}) {
        flags = cpu(feature) ? Strings{flag} : flags;
    }
    append(flags, cpu("avx") && cpu("fma") ? Strings{"-mfma"} : Strings());
    return flags;
}

void choose_build_system(Candidate& candidate, const Release& release, const Situation& situation) {
    auto& build = *candidate.build;
    const auto systems = situation.os == Os::windows ? release.build.windows : Strings{"bazel"};
    const auto& asked = situation.request.build_system;
    build.build_system = asked.empty() ? systems.front() : asked;
    if (!has(systems, build.build_system)) {
        candidate.mismatches.push_back(error(cause::unsupported_option, say("plan.build-system", {{"asked", asked}})));
    }
    if (build.build_system != "bazel") {
        return;
    }
    // Bazel learnt to find Visual Studio 2019 in 0.25.
    const bool new_studio = build.compiler == "msvc" && build.compiler_version >= Version("19.20");
    const auto accepts = (release.build.bazel_accepts & Range(new_studio ? ">=0.25" : "")).tightened();
    const auto supplied = accepts.contains(release.build.bazel) ? release.build.bazel : Version("0.25.2");
    const auto installed = situation.machine.tool_versions("bazel");
    const auto fitting =
        std::find_if(installed.begin(), installed.end(), [&](const auto& v) { return accepts.contains(v); });
    build.bazel = fitting != installed.end() ? *fitting : supplied;
    if (fitting == installed.end() && !installed.empty()) {
        candidate.fit.findings.push_back(
            note(cause::bazel_version,
                 say("plan.other-bazel",
                     {{"installed", installed.front()}, {"range", accepts.text()}, {"bazel", *build.bazel}})));
    }
}

Strings compiler_names(const Situation& situation) {
    return situation.os == Os::windows ? Strings{"msvc"} : Strings{"clang", "gcc"};
}

void note_untested_compiler(Candidate& candidate, const Release& release) {
    const auto& build = *candidate.build;
    const auto& tested = release.build.tested;
    if (!tested.contains(build.compiler) || !tested.at(build.compiler).contains(*build.compiler_version)) {
        const auto compiler = build.compiler + " " + build.compiler_version->text();
        candidate.fit.findings.push_back(
            warning(cause::untested, say("plan.compiler-untested", {{"compiler", compiler}})));
    }
}

/// The versions of each compiler that suit both the release and nvcc, the preferred compiler first.
std::vector<std::pair<std::string, Range>> fitting_compilers(const Candidate& candidate, const Release& release,
                                                             const Situation& situation) {
    std::vector<std::pair<std::string, Range>> compilers;
    for (const auto& name : compiler_names(situation)) {
        if (!release.build.compilers.contains(name)) {
            continue;
        }
        auto range = release.build.compilers.at(name);
        // With a downloaded CUDA clang compiles the GPU code itself, so nvcc has no say.
        if (candidate.cuda && !(name == "clang" && has(release.build.hermetic, "cuda"))) {
            const auto& nvcc = situation.catalog.toolkit_near(*candidate.cuda).compilers;
            range = range & (nvcc.contains(name) ? nvcc.at(name) : Range());
        }
        if (range.lowest()) {
            compilers.emplace_back(name, range.tightened());
        }
    }
    return compilers;
}

void choose_compiler(Candidate& candidate, const Release& release, const Situation& situation) {
    auto& build = *candidate.build;
    const auto compilers = fitting_compilers(candidate, release, situation);
    if (compilers.empty()) {
        candidate.mismatches.push_back(error(cause::compiler_version, say("plan.no-common-compiler")));
        return;
    }
    Strings wanted;
    for (const auto& [name, range] : compilers) {
        wanted.push_back(name + " " + range.text());
        for (const auto& version : situation.machine.tool_versions(name)) {
            if (range.contains(version.series())) {
                build.compiler = name;
                build.compiler_version = version;
                note_untested_compiler(candidate, release);
                return;
            }
        }
    }
    Strings installed;
    for (const auto& name : compiler_names(situation)) {
        for (const auto& version : situation.machine.tool_versions(name)) {
            installed.push_back(name + " " + version.text());
        }
    }
    build.compiler = compilers.front().first;
    const Text needed = join(wanted, " / ");
    const auto fix = situation.os == Os::windows ? say("plan.get-msvc", {{"needed", needed}})
                                                 : say("plan.get-compiler", {{"needed", needed}});
    const auto finding =
        installed.empty()
            ? error(cause::compiler_missing, say("plan.no-compiler"))
            : error(cause::compiler_version,
                    say("plan.other-compiler", {{"needed", needed}, {"installed", join(installed, ", ")}}));
    candidate.fit.findings.push_back(
        situation.machine.tools ? finding.with_fix(fix)
                                : warning(cause::untested, say("plan.compiler-unknown", {{"needed", needed}})));
}

/// For each GPU its own capability, or the nearest below that can be built.
Versions capabilities_to_build(const Range& buildable, const Situation& situation) {
    Versions targets;
    for (const auto& gpu : situation.machine.gpus.value_or(std::vector<Gpu>())) {
        std::optional<Version> nearest;
        for (const auto& generation : situation.catalog.generations) {
            const bool runs = gpu.capability >= generation.capability && buildable.contains(generation.capability);
            nearest = runs ? generation.capability : nearest;
        }
        nearest = gpu.capability && buildable.contains(*gpu.capability) ? gpu.capability : nearest;
        if (nearest && !has(targets, *nearest)) {
            targets.push_back(*nearest);
        }
    }
    std::sort(targets.begin(), targets.end());
    return targets;
}

Candidate with_toolkit(Candidate candidate, const Version& cuda, const Release& release, const Situation& situation) {
    const auto& toolkit = situation.catalog.toolkit_near(cuda);
    const auto buildable = toolkit.capabilities & release.build.capabilities;
    auto& build = *candidate.build;
    candidate.cuda = cuda;
    candidate.cudnn = cuda == release.cuda ? release.cudnn : toolkit.cudnn;
    build.capabilities = capabilities_to_build(buildable, situation);
    if (build.capabilities.empty()) {
        // With no GPU to go by, what the official wheel holds. For too old a GPU that makes the right complaint too.
        build.capabilities =
            leading_gpu(situation.machine) ? Versions{buildable.lowest().value_or(cuda)} : release.code.sass;
        std::erase_if(build.capabilities, [&](const Version& capability) { return !buildable.contains(capability); });
    }
    build.xla = build.xla && !build.capabilities.empty() && build.capabilities.front() >= Version("3.5");
    const GpuNeeds gpu{cuda, cuda, {build.capabilities, build.capabilities}};
    candidate.fit.add(fit({.gpu = gpu}, situation.machine, situation.catalog));
    if (!has(release.build.hermetic, "cuda")) {
        // A build takes whichever minor of the right cuDNN is there.
        for (const auto& installed : situation.machine.tool_versions("cudnn")) {
            if (installed.number(0) == candidate.cudnn->number(0)) {
                candidate.cudnn = installed.series();
                break;
            }
        }
        require_installed_cuda(candidate, cause::cuda_config, situation.machine);
    }
    if (cuda != release.cuda) {
        candidate.fit.findings.push_back(
            warning(cause::untested, say("plan.cuda-untested", {{"cuda", cuda}, {"tested", release.cuda}})));
    }
    choose_compiler(candidate, release, situation);
    return candidate;
}

/// The toolkits to try, best first: those that know the GPU, then the tested one and its nearest.
Versions toolkits_to_try(const Release& release, const Situation& situation) {
    const auto& asked = situation.request.cuda;
    const auto& toolkits = situation.catalog.toolkits;
    const auto gpu = leading_gpu(situation.machine);
    Versions versions;
    for (const auto& toolkit : toolkits) {
        versions.push_back(toolkit.version);
    }
    append(versions, asked && *asked > toolkits.back().version ? Versions{asked->series()} : Versions());
    std::erase_if(versions, [&](const Version& v) {
        return !release.build.cuda.contains(v) || (asked && !v.starts_with(*asked));
    });
    const auto rank = [&](const Version& cuda) {
        const bool knows_gpu = !gpu || situation.catalog.toolkit_near(cuda).capabilities.contains(*gpu->capability);
        const auto tenths = [](const Version& v) { return v.number(0) * 100 + v.number(1); };
        return std::pair(!knows_gpu, std::abs(tenths(cuda) - tenths(release.cuda)));
    };
    std::stable_sort(versions.begin(), versions.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    return versions;
}

Candidate for_gpu(Candidate candidate, const Release& release, const Situation& situation) {
    if (!has(release.gpu_on, situation.os)) {
        candidate.fit.barriers.push_back(error(cause::no_gpu_build, say("plan.no-windows-gpu")));
        return candidate;
    }
    std::optional<Candidate> best;
    for (const auto& cuda : toolkits_to_try(release, situation)) {
        keep_better(best, with_toolkit(candidate, cuda, release, situation));
    }
    if (!best) {
        candidate.mismatches.push_back(
            error(cause::cuda_config,
                  say("plan.cuda-unbuildable", {{"asked", situation.request.cuda.value_or(release.cuda)}})));
    }
    return best.value_or(candidate);
}

Candidate from_source(const Version& version, const Situation& situation, bool gpu) {
    const auto& release = situation.catalog.release_near(version);
    Candidate candidate{.route = Route::source, .version = version, .package = "tensorflow"};
    for (const auto& wheel : situation.catalog.wheels) {
        for (const auto& python :
             wheel.os == situation.os && wheel.version.series() == release.series ? wheel.pythons : Versions()) {
            append(candidate.pythons, has(candidate.pythons, python) ? Versions() : Versions{python});
        }
    }
    std::sort(candidate.pythons.begin(), candidate.pythons.end());
    if (candidate.pythons.empty()) {
        candidate.fit.barriers.push_back(error(cause::unsupported_option, say("plan.never-on-this-system")));
        return candidate;
    }
    // One Python past the tested ones has been made to build; Bazel's own download knows only the tested ones.
    const bool may_go_past = !has(release.build.hermetic, "python") || version.series() > release.series;
    choose_python(candidate, situation,
                  may_go_past ? Range::starting_with(candidate.pythons.back().next(2)) : Range("<0"));
    check_project_pins(candidate, situation);

    candidate.build = {.xla = release.build.xla && situation.os != Os::windows, .cpu_flags = cpu_flags(situation)};
    if (gpu) {
        candidate = for_gpu(candidate, release, situation);
    } else {
        choose_compiler(candidate, release, situation);
    }
    choose_build_system(candidate, release, situation);
    return candidate;
}

}  // namespace

Candidates source_candidates(const Situation& situation, bool gpu) {
    Candidates candidates;
    if (!situation.allows(Route::source)) {
        return candidates;
    }
    if (const auto unlisted = unlisted_release(situation)) {
        candidates.push_back(from_source(unlisted->version, situation, gpu));
        const auto& neighbour = situation.catalog.release_near(unlisted->version).series;
        candidates.back().fit.findings.push_back(unlisted_warning(unlisted->version, neighbour));
    }
    for (const auto& wheel : situation.catalog.wheels) {
        const auto version = wheel.version.first(3);
        if (situation.wants(version) &&
            (candidates.empty() || candidates.back().version.series() != version.series())) {
            candidates.push_back(from_source(version, situation, gpu));
        }
    }
    return candidates;
}

}  // namespace tensorup
