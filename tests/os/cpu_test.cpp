#include "os/cpu.h"

#include "support/support.h"

namespace tensorup {
namespace {

/// A processor that sets every feature bit, but has only so many leaves and saves only these registers.
CpuRegisters boastful_cpu(uint32_t last_leaf, uint64_t saved) {
    return {[=](uint32_t leaf, uint32_t) {
                return CpuidResult{leaf == 0 ? last_leaf : ~0U, ~0U, ~0U, ~0U};
            },
            [=] { return saved; }};
}

TEST(Cpu, LeavesOutWhatTheSystemDoesNotSave) {
    const auto sse_only = cpu_features(boastful_cpu(7, 0x3));
    EXPECT_TRUE(has(sse_only, "sse4_2"));
    EXPECT_FALSE(has(sse_only, "avx") || has(sse_only, "avx2") || has(sse_only, "fma"));
    const auto with_ymm = cpu_features(boastful_cpu(7, 0x7));
    EXPECT_TRUE(has(with_ymm, "avx2"));
    EXPECT_FALSE(has(with_ymm, "avx512f"));
    EXPECT_TRUE(has(cpu_features(boastful_cpu(7, 0xE7)), "avx512f"));
}

TEST(Cpu, DoesNotReadPastTheLastLeaf) {
    EXPECT_FALSE(has(cpu_features(boastful_cpu(1, 0xE7)), "avx2"));
}

TEST(Cpu, DoesNotRunXgetbvWithoutOsxsave) {
    const CpuRegisters cpu{[](uint32_t, uint32_t) {
                               return CpuidResult{1, 0, 1U << 28U, 0};
                           },
                           []() -> uint64_t { throw std::logic_error("illegal instruction"); }};
    EXPECT_EQ(cpu_features(cpu), Strings());
}

}  // namespace
}  // namespace tensorup
