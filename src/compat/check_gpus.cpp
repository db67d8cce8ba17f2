#include "compat/check.h"
#include "compat/gpus.h"

namespace tensorup {
namespace {

/// A driver that gave only its CUDA level is at least as new as that toolkit's.
std::optional<Version> driver_version(const Machine& machine, const Catalog& catalog) {
    if (machine.driver.value || !machine.driver_cuda) {
        return machine.driver.value;
    }
    return catalog.toolkit_near(*machine.driver_cuda).driver.at(driver_os(machine));
}

std::optional<Violation> check_driver(const GpuRequirements& needs, const Machine& machine, const Catalog& catalog) {
    const auto os = driver_os(machine);
    const auto gpu = leading_gpu(machine);
    const auto built_with = needs.built_with.value_or(*needs.cuda);
    // Minor-version compatibility lets an older driver run machine code, but not compile newer PTX.
    const auto for_libraries = catalog.toolkit_near(*needs.cuda).oldest_driver.at(os);
    const auto for_ptx = catalog.toolkit_near(built_with).driver.at(os);
    const bool ptx_decides = gpu && is_compiled(gpu_support(needs.code, *gpu->capability)) && for_ptx > for_libraries;
    const auto need = ptx_decides ? for_ptx : for_libraries;
    DriverRange wanted{.first = need, .os = os, .wsl = machine.wsl == true};
    if (const auto* generation = gpu ? catalog.generation(*gpu->capability) : nullptr) {
        wanted.first = std::max(need, first_driver(*gpu, machine, catalog));
        wanted.last = generation->last_driver;
    }
    const auto have = driver_version(machine, catalog);
    if (machine.driver.is_absent()) {
        return DriverMissing{wanted};
    }
    if (machine.driver_mismatch) {
        return DriverMismatch();
    }
    if (!have) {
        return DriverUnknown{need};
    }
    if (*have < need) {
        return DriverTooOld{need, *have, ptx_decides ? built_with : *needs.cuda, ptx_decides, wanted};
    }
    if (*have < wanted.first) {
        return DriverPredatesGpu{*have, *gpu, wanted};
    }
    return std::nullopt;
}

/// The leading GPU comes first.
std::vector<GpuCodeLacking> check_code(const GpuRequirements& needs, const std::vector<Gpu>& gpus, const Gpu& leader) {
    std::vector<GpuCodeLacking> found;
    size_t unusable = 0;
    for (const auto& gpu : gpus) {
        if (!gpu.capability) {
            continue;
        }
        auto support = gpu_support(needs.code, *gpu.capability);
        const bool in_libraries = support != GpuSupport::none && !needs.library_capabilities.contains(*gpu.capability);
        if (in_libraries) {
            support = GpuSupport::none;
        }
        if (support != GpuSupport::native) {
            found.push_back({gpu, support, needs.code, in_libraries, gpu.capability == leader.capability});
        }
        unusable += support == GpuSupport::none ? 1 : 0;
    }
    for (auto& lacking : found) {
        lacking.no_gpu_works = unusable == gpus.size();
    }
    std::stable_partition(found.begin(), found.end(), [](const GpuCodeLacking& one) { return one.is_leading_gpu; });
    return found;
}

}  // namespace

Violations check_gpus(const GpuRequirements& needs, const Machine& machine, const Catalog& catalog) {
    if (machine.gpus && machine.gpus->empty()) {
        return {NoGpu()};
    }
    Violations found;
    std::vector<GpuCodeLacking> lacking;
    const auto leader = leading_gpu(machine);
    if (leader) {
        lacking = check_code(needs, *machine.gpus, *leader);
    } else {
        found.emplace_back(GpuUnknown());
    }
    // No driver and no library helps where there is no code to run.
    const bool may_work = needs.cuda && (lacking.empty() || !lacking.front().no_gpu_works);
    if (may_work) {
        append(found, check_driver(needs, machine, catalog));
    }
    // Without the toolkit's own version, the libraries of that name may be far later ones.
    if (may_work && leader && needs.built_with) {
        if (const auto& from = catalog.toolkit_near(*needs.cuda).unreliable_from; from && leader->capability >= from) {
            found.emplace_back(CudaPredatesGpu{*needs.cuda, *leader});
        }
    }
    found.insert(found.end(), lacking.begin(), lacking.end());
    if (may_work && leader && machine.wsl == true && *leader->capability < Version("6.0")) {
        found.emplace_back(GpuTooOldForWsl{*leader});
    }
    return found;
}

}  // namespace tensorup
