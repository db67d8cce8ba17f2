#include "os/cpu.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <array>
#include <cstring>

namespace tensorup {
namespace {

constexpr uint32_t extended_leaves = 0x80000000;

// Bits of XCR0: the register sets that the operating system saves.
constexpr uint64_t no_state = 0;
constexpr uint64_t ymm_state = 0x6;
constexpr uint64_t zmm_state = 0xE6;
constexpr uint64_t tile_state = 0x60000;

struct Feature {
    const char* name;
    uint32_t leaf;
    uint32_t subleaf;
    uint32_t CpuidResult::*word;
    unsigned bit;
    uint64_t state;
};

constexpr auto eax = &CpuidResult::eax;
constexpr auto ebx = &CpuidResult::ebx;
constexpr auto ecx = &CpuidResult::ecx;
constexpr auto edx = &CpuidResult::edx;

constexpr auto known_features = std::to_array<Feature>({
    {"sse2", 1, 0, edx, 26, no_state},         {"pni", 1, 0, ecx, 0, no_state},
    {"ssse3", 1, 0, ecx, 9, no_state},         {"sse4_1", 1, 0, ecx, 19, no_state},
    {"sse4_2", 1, 0, ecx, 20, no_state},       {"popcnt", 1, 0, ecx, 23, no_state},
    {"avx", 1, 0, ecx, 28, ymm_state},         {"f16c", 1, 0, ecx, 29, ymm_state},
    {"fma", 1, 0, ecx, 12, ymm_state},         {"avx2", 7, 0, ebx, 5, ymm_state},
    {"bmi1", 7, 0, ebx, 3, no_state},          {"bmi2", 7, 0, ebx, 8, no_state},
    {"avx_vnni", 7, 1, eax, 4, ymm_state},     {"avx512f", 7, 0, ebx, 16, zmm_state},
    {"avx512dq", 7, 0, ebx, 17, zmm_state},    {"avx512cd", 7, 0, ebx, 28, zmm_state},
    {"avx512bw", 7, 0, ebx, 30, zmm_state},    {"avx512vl", 7, 0, ebx, 31, zmm_state},
    {"avx512_vnni", 7, 0, ecx, 11, zmm_state}, {"avx512_bf16", 7, 1, eax, 5, zmm_state},
    {"avx512_fp16", 7, 0, edx, 23, zmm_state}, {"amx_tile", 7, 0, edx, 24, tile_state},
    {"amx_bf16", 7, 0, edx, 22, tile_state},   {"amx_int8", 7, 0, edx, 25, tile_state},
});

}  // namespace

std::optional<CpuRegisters> own_cpu() {
#ifdef __x86_64__
    const auto cpuid = [](uint32_t leaf, uint32_t subleaf) {
        CpuidResult result;
        __cpuid_count(leaf, subleaf, result.eax, result.ebx, result.ecx, result.edx);
        return result;
    };
    const auto xgetbv = [] {
        uint32_t low = 0;
        uint32_t high = 0;
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
        return uint64_t{high} << 32U | low;
    };
    return CpuRegisters{cpuid, xgetbv};
#else
    return std::nullopt;
#endif
}

std::string cpu_name(const CpuRegisters& cpu) {
    std::array<char, 49> name{};
    for (size_t part = 0; part < 3 && cpu.cpuid(extended_leaves, 0).eax >= extended_leaves + 4; ++part) {
        const auto words = cpu.cpuid(extended_leaves + 2 + static_cast<uint32_t>(part), 0);
        std::memcpy(&name[part * sizeof words], &words, sizeof words);
    }
    return join(split(name.data(), " "), " ");
}

Strings cpu_features(const CpuRegisters& cpu) {
    // XGETBV is itself an illegal instruction unless OSXSAVE is set.
    const bool has_xgetbv = (cpu.cpuid(1, 0).ecx >> 27U & 1U) != 0;
    const uint64_t saved = has_xgetbv ? cpu.xgetbv() : 0;
    const uint32_t last_leaf = cpu.cpuid(0, 0).eax;
    Strings features;
    for (const auto& feature : known_features) {
        // Past its last leaf a processor repeats that leaf, which would read as features.
        const bool has_leaf = feature.leaf <= last_leaf && feature.subleaf <= cpu.cpuid(feature.leaf, 0).eax;
        if (has_leaf && (cpu.cpuid(feature.leaf, feature.subleaf).*feature.word >> feature.bit & 1U) != 0 &&
            (saved & feature.state) == feature.state) {
            features.emplace_back(feature.name);
        }
    }
    return features;
}

}  // namespace tensorup
