#include "plan/fit.h"

namespace tensorup {
namespace {

bool runs_natively(const GpuCode& code, const Version& gpu) {
    return std::any_of(code.sass.begin(), code.sass.end(),
                       [&](const Version& built) { return built.number(0) == gpu.number(0) && built <= gpu; });
}

bool runs_from_ptx(const GpuCode& code, const Version& gpu) {
    return std::any_of(code.ptx.begin(), code.ptx.end(), [&](const Version& built) { return built <= gpu; });
}

Text gpu_words(const Gpu& gpu) {
    return say("fit.gpu", {{"name", gpu.name.empty() ? "GPU" : gpu.name}, {"capability", *gpu.capability}});
}

/// Why no code runs on this GPU, if that is so.
std::optional<Text> missing_code(const GpuNeeds& needs, const Gpu& gpu) {
    const auto& capability = *gpu.capability;
    if (!runs_natively(needs.code, capability) && !runs_from_ptx(needs.code, capability)) {
        return !needs.code.sass.empty() && capability < needs.code.sass.front()
                   ? say("fit.gpu-too-old", {{"gpu", gpu_words(gpu)}, {"oldest", needs.code.sass.front()}})
                   : say("fit.no-gpu-code", {{"gpu", gpu_words(gpu)}});
    }
    if (!needs.library_capabilities.contains(capability)) {
        return say("fit.libraries-lack-gpu", {{"gpu", gpu_words(gpu)}});
    }
    return std::nullopt;
}

/// A driver that gave only its CUDA level is at least as new as that toolkit's.
std::optional<Version> driver_version(const Machine& machine, const Catalog& catalog) {
    if (machine.driver.value || !machine.driver_cuda) {
        return machine.driver.value;
    }
    return catalog.toolkit_near(*machine.driver_cuda).driver.at(driver_os(machine));
}

Text driver_advice(const Version& needed, const std::optional<Gpu>& gpu, const Machine& machine,
                   const Catalog& catalog) {
    const auto os = driver_os(machine);
    const auto* generation = gpu ? catalog.generation(*gpu->capability) : nullptr;
    const auto wanted = gpu ? std::max(needed, first_driver(*gpu, machine, catalog)) : needed;
    const auto which = generation != nullptr && generation->last_driver
                           ? say("fit.driver-up-to", {{"version", wanted}, {"last", *generation->last_driver}})
                           : say("fit.driver-from", {{"version", wanted}});
    if (machine.wsl == true) {
        return say("fit.get-driver-wsl", {{"which", which}});
    }
    return os == Os::windows ? say("fit.get-driver-windows", {{"which", which}})
                             : say("fit.get-driver-linux", {{"which", which}});
}

void fit_driver(const GpuNeeds& needs, bool compiles_ptx, const Machine& machine, const Catalog& catalog, Fit& result) {
    const auto os = driver_os(machine);
    const auto gpu = leading_gpu(machine);
    // Minor-version compatibility lets an older driver run machine code, but not compile newer PTX.
    const auto for_libraries = catalog.toolkit_near(needs.cuda).oldest_driver.at(os);
    const auto for_ptx = catalog.toolkit_near(needs.built_with).driver.at(os);
    const bool ptx_decides = compiles_ptx && for_ptx > for_libraries;
    const auto needed = ptx_decides ? for_ptx : for_libraries;
    const auto advice = driver_advice(needed, gpu, machine, catalog);
    const auto driver = driver_version(machine, catalog);
    if (machine.driver.is_absent()) {
        result.findings.push_back(error(cause::driver_missing, say("fit.no-driver")).with_fix(advice));
    } else if (machine.driver_mismatch) {
        result.findings.push_back(
            error(cause::driver_mismatch, say("probe.driver-mismatch")).with_fix(say("probe.restart")));
    } else if (!driver) {
        result.findings.push_back(warning(cause::untested, say("fit.driver-unknown", {{"needed", needed}})));
    } else if (*driver < needed) {
        // From 11 on one driver serves a whole major.
        const auto cuda = needs.cuda.first(needs.cuda.number(0) >= 11 ? 1 : 2);
        const auto summary =
            ptx_decides
                ? say("fit.driver-old-for-ptx", {{"cuda", needs.built_with}, {"needed", needed}, {"driver", *driver}})
                : say("fit.driver-old", {{"cuda", cuda}, {"needed", needed}, {"driver", *driver}});
        result.findings.push_back(error(cause::driver_too_old, summary).with_fix(advice));
    } else if (gpu && *driver < first_driver(*gpu, machine, catalog)) {
        const auto summary = say("fit.driver-predates-gpu", {{"driver", *driver}, {"gpu", gpu_words(*gpu)}});
        result.findings.push_back(error(cause::driver_too_old, summary).with_fix(advice));
    }
}

void fit_gpus(const GpuNeeds& needs, const Machine& machine, const Catalog& catalog, Fit& result) {
    if (machine.gpus && machine.gpus->empty()) {
        result.barriers.push_back(error(cause::driver_missing, say("fit.no-gpu")));
        return;
    }
    const auto lead = leading_gpu(machine);
    if (!lead) {
        result.findings.push_back(warning(cause::untested, say("fit.gpu-unknown")));
        fit_driver(needs, false, machine, catalog, result);
        return;
    }
    if (const auto why = missing_code(needs, *lead)) {
        result.barriers.push_back(error(cause::gpu_arch, *why));
        return;
    }
    const bool compiles_ptx = !runs_natively(needs.code, *lead->capability);
    fit_driver(needs, compiles_ptx, machine, catalog, result);

    const auto& fails_from = catalog.toolkit_near(needs.cuda).unreliable_from;
    result.unreliable = fails_from && *lead->capability >= *fails_from;
    if (result.unreliable) {
        result.findings.push_back(
            warning(cause::gpu_arch, say("fit.cuda-predates-gpu", {{"cuda", needs.cuda}, {"gpu", gpu_words(*lead)}})));
    } else if (compiles_ptx) {
        result.findings.push_back(warning(cause::gpu_arch, say("fit.ptx-only", {{"gpu", gpu_words(*lead)}})));
    }
    for (const auto& gpu : *machine.gpus) {
        if (const auto why = gpu.capability ? missing_code(needs, gpu) : std::nullopt) {
            result.findings.push_back(warning(cause::gpu_arch, say("fit.one-gpu-unused", {{"why", *why}})));
            ++result.unused_gpus;
        }
    }
    if (machine.wsl == true && *lead->capability < Version("6.0")) {
        result.findings.push_back(warning(cause::untested, say("fit.wsl-old-gpu", {{"gpu", gpu_words(*lead)}})));
    }
}

std::optional<Finding> vc_runtime_problem(const Version& needed, const std::optional<Version>& of_python,
                                          const Fact<Version>& of_system) {
    if (of_python) {
        const auto summary = say("fit.own-vc-runtime-old", {{"needed", needed}, {"version", *of_python}});
        return *of_python < needed
                   ? std::optional(error(cause::vc_runtime, summary).with_fix(say("fit.update-own-vc-runtime")))
                   : std::nullopt;
    }
    if (!of_system.known || of_system.value >= needed) {
        return std::nullopt;
    }
    const auto summary = of_system.value
                             ? say("fit.vc-runtime-old", {{"needed", needed}, {"version", *of_system.value}})
                             : say("fit.no-vc-runtime");
    return error(cause::vc_runtime, summary).with_fix(say("sign.vc-runtime-fix"));
}

}  // namespace

void Fit::add(const Fit& more) {
    append(barriers, more.barriers);
    append(findings, more.findings);
    unreliable = unreliable || more.unreliable;
    unused_gpus += more.unused_gpus;
}

Fit fit(const Needs& needs, const Machine& machine, const Catalog& catalog) {
    Fit result;
    Strings lacking;
    for (const auto& feature : needs.cpu_features) {
        if (machine.cpu_features && !cpu_has(machine, feature)) {
            lacking.push_back(feature == "pni" ? "SSE3" : replace_all(upper(feature), "_", "."));
        }
    }
    if (!lacking.empty()) {
        result.barriers.push_back(error(cause::cpu_isa, say("fit.cpu", {{"features", join(lacking, ", ")}})));
    }
    if (needs.glibc && machine.glibc.value && *machine.glibc.value < *needs.glibc) {
        result.barriers.push_back(error(cause::system_library,
                                        say("fit.glibc", {{"needed", *needs.glibc}, {"glibc", *machine.glibc.value}})));
    }
    if (const auto problem = needs.vc_runtime ? vc_runtime_problem(*needs.vc_runtime, needs.vc_runtime_of_python,
                                                                   machine.windows.vc_runtime)
                                              : std::nullopt) {
        result.findings.push_back(*problem);
    }
    if (needs.gpu) {
        fit_gpus(*needs.gpu, machine, catalog, result);
    }
    return result;
}

bool cpu_has(const Machine& machine, const std::string& feature) {
    // A machine file may list only the higher features, and each of these implies all before it.
    const Strings ladder = {"sse2", "pni", "ssse3", "sse4_1", "popcnt", "sse4_2", "avx", "avx2", "avx512f"};
    const auto listed = [&](const std::string& name) {
        return machine.cpu_features && has(*machine.cpu_features, name);
    };
    // AMD had POPCNT before SSSE3, so it is implied but implies nothing.
    const auto implies = [&](const std::string& name) { return name != "popcnt" && listed(name); };
    return feature == "sse2" || listed(feature) ||
           std::any_of(std::find(ladder.begin(), ladder.end(), feature), ladder.end(), implies);
}

Os driver_os(const Machine& machine) {
    return machine.os_kind == os_name(Os::windows) || machine.wsl == true ? Os::windows : Os::linux;
}

Version first_driver(const Gpu& gpu, const Machine& machine, const Catalog& catalog) {
    const auto* generation = gpu.capability ? catalog.generation(*gpu.capability) : nullptr;
    // The branch alone, since a card's first driver may have come a little before the toolkit's.
    return generation == nullptr || generation->first_cuda < catalog.toolkits.front().version
               ? Version("0")
               : catalog.toolkit_near(generation->first_cuda).driver.at(driver_os(machine)).first(1);
}

std::optional<Gpu> leading_gpu(const Machine& machine) {
    std::optional<Gpu> lead;
    for (size_t i = 0; machine.gpus && i < machine.gpus->size(); ++i) {
        if (const auto& gpu = (*machine.gpus)[i]; gpu.capability && (!lead || gpu.capability > lead->capability)) {
            lead = gpu;
        }
    }
    return lead;
}

Text span_of(const Version& first, const Version& last) {
    return first == last ? Text(first) : say("fit.span", {{"first", first}, {"last", last}});
}

}  // namespace tensorup
