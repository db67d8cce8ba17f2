#pragma once

#include <cstdint>
#include <functional>

#include "base/strings.h"

namespace tensorup {

struct CpuidResult {
    uint32_t eax = 0;
    uint32_t ebx = 0;
    uint32_t ecx = 0;
    uint32_t edx = 0;
};

/// The two instructions that describe an x86 processor.
struct CpuRegisters {
    std::function<CpuidResult(uint32_t leaf, uint32_t subleaf)> cpuid;
    std::function<uint64_t()> xgetbv;
};

/// This processor's; nothing when it is not x86.
std::optional<CpuRegisters> own_cpu();

std::string cpu_name(const CpuRegisters& cpu);

/// The features that programs can use, spelled as in /proc/cpuinfo. One whose registers the operating system does not
/// save, such as AVX under some hypervisors, is left out although CPUID lists it.
Strings cpu_features(const CpuRegisters& cpu);

}  // namespace tensorup
