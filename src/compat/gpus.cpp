#include "compat/gpus.h"

namespace tensorup {

Machine with_known_capabilities(Machine machine, const Catalog& catalog) {
    for (size_t i = 0; machine.gpus && i < machine.gpus->size(); ++i) {
        auto& gpu = (*machine.gpus)[i];
        if (const auto* known = gpu.capability ? nullptr : catalog.generation_by_name(gpu.name)) {
            gpu.capability = known->capability;
        }
    }
    return machine;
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

}  // namespace tensorup
