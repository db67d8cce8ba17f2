#include "compat/gpu_code.h"

#include <map>

namespace tensorup {
namespace {

void count_set(const GpuTargets& set, const Version& gpu, FatbinCount& count) {
    const auto in_family = [&](const Version& built) { return built.number(0) == gpu.number(0) && built <= gpu; };
    const auto runs = [&](const Version& built) {
        return has(set.exact_sass, built) ? built == gpu : in_family(built);
    };
    const auto compiles = [&](const Version& built) {
        if (has(set.exact_ptx, built)) {
            return built == gpu;
        }
        return has(set.family_ptx, built) ? in_family(built) : built <= gpu;
    };
    if (std::any_of(set.sass.begin(), set.sass.end(), runs)) {
        count.native += set.fatbins;
    } else if (std::any_of(set.ptx.begin(), set.ptx.end(), compiles)) {
        count.compiled += set.fatbins;
    } else {
        count.neither += set.fatbins;
    }
}

/// Those with machine code for several generations, which are therefore not one choice among alternatives.
FatbinCount count_general_fatbins(const std::vector<GpuTargets>& targets, const Version& gpu) {
    FatbinCount count;
    for (const auto& set : targets) {
        if (!set.sass.empty() && set.sass.front().number(0) != set.sass.back().number(0)) {
            count_set(set, gpu, count);
        }
    }
    return count;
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
    if (letter.empty() || kept == "a") {
        kept = letter;
    }
}

}  // namespace

FatbinCount count_fatbins(const std::vector<GpuTargets>& targets, const Version& capability) {
    FatbinCount count;
    for (const auto& set : targets) {
        count_set(set, capability, count);
    }
    return count;
}

GpuSupport gpu_support(const std::vector<GpuTargets>& targets, const Version& capability) {
    if (targets.empty()) {
        return GpuSupport::native;
    }
    const auto every = count_fatbins(targets, capability);
    const auto general = count_general_fatbins(targets, capability);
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
