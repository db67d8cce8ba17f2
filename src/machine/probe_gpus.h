#pragma once

#include "machine/probe.h"
#include "os/hardware.h"
#include "os/process.h"

namespace tensorup {

struct DriverAnswer {
    enum class Verdict { none_given, ok, absent, mismatch };

    Verdict verdict = Verdict::none_given;
    std::optional<Version> version;
    std::optional<Version> cuda;
    std::vector<Gpu> gpus;
    std::optional<Text> trouble;  ///< Why there is no verdict.
};

DriverAnswer ask_driver();

/// Reads the output of query_driver.
DriverAnswer parse_driver_answer(const Outcome& outcome);

/// Fills in the driver and the GPUs: from the driver where it works, else from the bus and the kernel.
void describe_gpus(const DriverAnswer& answer, const std::optional<std::vector<PciGpu>>& cards,
                   const std::optional<Version>& kernel_driver, const Catalog& catalog, Probed& probed);

}  // namespace tensorup
