#pragma once

#include "catalog/catalog.h"
#include "machine/machine.h"

namespace tensorup {

/// With the compute capabilities that it lacks looked up by the GPUs' names.
Machine with_known_capabilities(Machine machine, const Catalog& catalog);

/// The system whose driver serves the GPU, which under WSL is Windows.
Os driver_os(const Machine& machine);

/// The first driver branch that knows this GPU, such as 570; zero when the catalog does not.
Version first_driver(const Gpu& gpu, const Machine& machine, const Catalog& catalog);

/// The GPU with the highest known capability.
std::optional<Gpu> leading_gpu(const Machine& machine);

}  // namespace tensorup
