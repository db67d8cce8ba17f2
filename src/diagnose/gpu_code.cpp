#include "diagnose/gpu_code.h"

#include <map>

namespace tensorup {
namespace {

/// How many fatbins run on one GPU, and how.
struct FatbinTally {
    long long native = 0;
    long long compiled = 0;
    long long neither = 0;

    long long all() const { return native + compiled + neither; }

    void add(const GpuTargets& set, const Version& gpu) {
        const auto in_family = [&](const Version& built) { return built.number(0) == gpu.number(0) && built <= gpu; };
        const auto runs = [&](const Version& built) {
            return has(set.exact_sass, built) ? built == gpu : in_family(built);
        };
        const auto compiles = [&](const Version& built) {
            return has(set.exact_ptx, built) ? built == gpu
                                             : (has(set.family_ptx, built) ? in_family(built) : built <= gpu);
        };
        if (std::any_of(set.sass.begin(), set.sass.end(), runs)) {
            native += set.fatbins;
        } else {
            (std::any_of(set.ptx.begin(), set.ptx.end(), compiles) ? compiled : neither) += set.fatbins;
        }
    }
};

FatbinTally tally_fatbins(const std::vector<GpuTargets>& targets, const Version& gpu) {
    FatbinTally tally;
    for (const auto& set : targets) {
        tally.add(set, gpu);
    }
    return tally;
}

/// Those with machine code for several generations, which are therefore not one choice among alternatives.
FatbinTally tally_general_fatbins(const std::vector<GpuTargets>& targets, const Version& gpu) {
    FatbinTally tally;
    for (const auto& set : targets) {
        if (!set.sass.empty() && set.sass.front().number(0) != set.sass.back().number(0)) {
            tally.add(set, gpu);
        }
    }
    return tally;
}

Strings names_in_order(const std::map<Version, std::string>& letters) {
    Strings names;
    for (const auto& [capability, letter] : letters) {
        names.push_back(capability.text() + letter);
    }
    return names;
}

/// Of no letter, `f` and `a`, the first reaches furthest.
void keep_widest(std::map<Version, std::string>& letters, const Version& capability, const std::string& letter) {
    auto& kept = letters.try_emplace(capability, letter).first->second;
    kept = letter.empty() || kept == "a" ? letter : kept;
}

Text targets_or_none(const Strings& names) {
    return names.empty() ? say("gpu-code.nothing") : Text(join(names, " "));
}

Text support_summary(GpuSupport support, const std::string& name, const Gpu& which) {
    const auto gpu =
        say("fit.gpu", {{"name", which.name.empty() ? "GPU" : which.name}, {"capability", *which.capability}});
    switch (support) {
        case GpuSupport::mostly_from_ptx:
            return say("gpu-code.mostly-ptx", {{"name", name}, {"gpu", gpu}});
        case GpuSupport::from_ptx:
            return say("gpu-code.ptx", {{"name", name}, {"gpu", gpu}});
        case GpuSupport::mostly_none:
            return say("gpu-code.mostly-none", {{"name", name}, {"gpu", gpu}});
        default:
            return say("gpu-code.none", {{"name", name}, {"gpu", gpu}});
    }
}

}  // namespace

GpuSupport gpu_support(const std::vector<GpuTargets>& targets, const Version& capability) {
    const auto every = tally_fatbins(targets, capability);
    const auto general = tally_general_fatbins(targets, capability);
    if (every.native + every.compiled == 0) {
        return GpuSupport::none;
    }
    if (general.neither * 2 > every.all()) {
        return GpuSupport::mostly_none;
    }
    if (every.native == 0) {
        return GpuSupport::from_ptx;
    }
    // Beside its real machine code TensorFlow has a thousand tiny kernels as PTX alone, each compiled when it is used.
    return general.native == 0 && general.compiled * 2 > every.all() ? GpuSupport::mostly_from_ptx : GpuSupport::native;
}

GpuCode code_for(const std::vector<GpuTargets>& targets, const Version& capability) {
    const auto support = targets.empty() ? GpuSupport::native : gpu_support(targets, capability);
    const bool compiles = support == GpuSupport::from_ptx || support == GpuSupport::mostly_from_ptx;
    return compiles ? GpuCode{.ptx = {capability}} : GpuCode{.sass = {capability}};
}

Findings fit_gpu_code(const std::vector<GpuTargets>& targets, const std::string& name, const Machine& machine) {
    if (targets.empty() || !machine.gpus) {
        return {};
    }
    const bool some_gpu_may_work = std::any_of(machine.gpus->begin(), machine.gpus->end(), [&](const Gpu& gpu) {
        return !gpu.capability || gpu_support(targets, *gpu.capability) != GpuSupport::none;
    });
    Findings findings;
    Versions judged;
    for (const auto& gpu : *machine.gpus) {
        const auto support = gpu.capability ? gpu_support(targets, *gpu.capability) : GpuSupport::native;
        if (support == GpuSupport::native || has(judged, *gpu.capability)) {
            continue;
        }
        judged.push_back(*gpu.capability);
        const auto tally = tally_fatbins(targets, *gpu.capability);
        findings.push_back(warning(cause::gpu_arch, support_summary(support, name, gpu))
                               .as(some_gpu_may_work ? Severity::warning : Severity::error)
                               .with_evidence(say("gpu-code.targets", {{"sass", targets_or_none(sass_names(targets))},
                                                                       {"ptx", targets_or_none(ptx_names(targets))}}))
                               .with_evidence(say("gpu-code.counts", {{"fatbins", tally.all()},
                                                                      {"native", tally.native},
                                                                      {"compiled", tally.compiled},
                                                                      {"neither", tally.neither}})));
    }
    return findings;
}

Strings sass_names(const std::vector<GpuTargets>& targets) {
    std::map<Version, std::string> letters;
    for (const auto& set : targets) {
        for (const auto& capability : set.sass) {
            keep_widest(letters, capability, has(set.exact_sass, capability) ? "a" : "");
        }
    }
    return names_in_order(letters);
}

Strings ptx_names(const std::vector<GpuTargets>& targets) {
    std::map<Version, std::string> letters;
    for (const auto& set : targets) {
        for (const auto& capability : set.ptx) {
            keep_widest(letters, capability,
                        has(set.exact_ptx, capability) ? "a" : (has(set.family_ptx, capability) ? "f" : ""));
        }
    }
    return names_in_order(letters);
}

}  // namespace tensorup
