#include "compat/check.h"

#include "compat/describe.h"
#include "support/support.h"

namespace tensorup {
namespace {

Versions capabilities(const char* text) {
    Versions versions;
    for (const auto& one : split(text, " ")) {
        versions.emplace_back(one);
    }
    return versions;
}

Machine with_gpus(const char* gpus, const char* driver) {
    Machine machine{.os_kind = "linux", .driver = {true, Version::parse(driver)}};
    machine.gpus.emplace();
    for (const auto& capability : capabilities(gpus)) {
        machine.gpus->push_back({"card", capability});
    }
    return machine;
}

Violations check_code(const char* cuda, const char* sass, const char* ptx, const Machine& machine) {
    const GpuRequirements needs{Version(cuda), Version(cuda), targets_of({capabilities(sass), capabilities(ptx)})};
    return check({.gpu = needs}, machine, shipped_catalog());
}

template <class Kind>
Kind only(const Violations& violations) {
    EXPECT_EQ(violations.size(), 1);
    return std::get<Kind>(violations.at(0));
}

TEST(Check, HoldsNothingUnknownAgainstAMachine) {
    const Requirements needs{.platform = {{Os::windows, "x86_64"}},
                             .cpu_features = {"avx"},
                             .glibc = Version("2.27"),
                             .glibcxx = Version("3.4.30"),
                             .vc_runtime = Version("14.40"),
                             .links_driver = true,
                             .python = {{capabilities("3.11")}}};
    EXPECT_TRUE(check(needs, Machine(), shipped_catalog()).empty());
}

TEST(Check, TellsOnlyOfThePlatformWhereThatIsWrong) {
    const Machine machine{.os_kind = "linux", .arch = "x86_64", .cpu_features = Strings()};
    const Requirements needs{.platform = {{Os::linux, "aarch64"}}, .cpu_features = {"avx"}};
    EXPECT_EQ(only<WrongPlatform>(check(needs, machine, shipped_catalog())).have, "linux x86_64");
}

TEST(CheckCpu, TakesAHigherFeatureForTheLowerOnes) {
    const Machine machine{.cpu_features = Strings{"avx2"}};
    EXPECT_FALSE(check_cpu({"sse4_2", "avx", "avx2"}, machine));
    EXPECT_EQ(check_cpu({"avx", "fma", "avx512f"}, machine).value().features, (Strings{"fma", "avx512f"}));
    EXPECT_TRUE(check_cpu({"ssse3"}, {.cpu_features = Strings{"popcnt"}}));
}

TEST(CheckGlibc, TellsAnOldOneFromNone) {
    const Machine old{.glibc = {true, Version("2.17")}};
    EXPECT_FALSE(check_glibc(Version("2.17"), old));
    EXPECT_EQ(std::get<GlibcTooOld>(check_glibc(Version("2.27"), old).value()).have, Version("2.17"));
    EXPECT_TRUE(is_one_of<GlibcMissing>(check_glibc(Version("2.5"), {.glibc = {true}}).value()));
}

TEST(CheckLibstdcxx, NamesTheSymbolVersion) {
    const Machine machine{.glibcxx = Version("3.4.30"), .cxxabi = Version("1.3.7")};
    const Requirements needs{.glibcxx = Version("3.4.9"), .cxxabi = Version("1.3.11")};
    EXPECT_EQ(only<LibstdcxxTooOld>(check(needs, machine, shipped_catalog())).need, "CXXABI_1.3.11");
}

TEST(CheckVcRuntime, GoesByTheCopyBesidePythonWhereThereIsOne) {
    const Version need("14.40");
    const Machine current{.windows = {{true, Version("14.44")}}};
    const Machine bare{.windows = {{true}}};
    EXPECT_FALSE(check_vc_runtime(need, std::nullopt, current));
    EXPECT_FALSE(check_vc_runtime(need, need, bare));
    EXPECT_TRUE(is_one_of<VcRuntimeMissing>(check_vc_runtime(need, std::nullopt, bare).value()));
    EXPECT_TRUE(std::get<VcRuntimeTooOld>(check_vc_runtime(need, Version("14.29"), current).value()).is_beside_python);
}

TEST(CheckPython, NamesTheFirstThingThatIsWrong) {
    const PythonRequirements need{capabilities("2.7 3.6 3.7"), Range("!=3.7.0")};
    EXPECT_FALSE(check_python(need, {Version("3.6.9"), 64}));
    EXPECT_EQ(check_python(need, {Version("3.5.4")}), PythonMismatch::version);
    EXPECT_EQ(check_python(need, {Version("3.7.0")}), PythonMismatch::version);
    EXPECT_EQ(check_python(need, {Version("3.12"), 32}), PythonMismatch::bits);
    EXPECT_EQ(check_python(need, {.version = Version("3.6"), .variant = "pypy"}), PythonMismatch::variant);

    const Machine machine{.pythons = {{{Version("3.12.1"), 64}, {Version("3.6.1"), 32}}}};
    EXPECT_TRUE(only<PythonMissing>(check({.python = need}, machine, shipped_catalog())).only_32_bit);
}

TEST(CheckCudnn, TakesALaterMinorOnlyWhereTheReleaseDoes) {
    const auto fits = [](const char* have, const char* tensorflow) {
        return cudnn_fits(Version("7.1"), Version(have), Version(tensorflow), shipped_catalog());
    };
    EXPECT_TRUE(fits("7.1.4", "1.7") && fits("7.6", "1.8"));
    EXPECT_FALSE(fits("7.6", "1.7") || fits("7.0", "1.8") || fits("8.1", "1.8"));
}

TEST(GpuCode, RunsOnLaterMinorsAndCompilesForAnythingLater) {
    const auto code = targets_of({capabilities("6.0 8.0"), capabilities("9.0")});
    EXPECT_EQ(gpu_support(code, Version("8.9")), GpuSupport::native);
    EXPECT_EQ(gpu_support(code, Version("7.5")), GpuSupport::none);
    EXPECT_EQ(gpu_support(code, Version("12.0")), GpuSupport::from_ptx);
    const GpuTargets exact{.ptx = capabilities("9.0"), .fatbins = 1, .exact_ptx = capabilities("9.0")};
    EXPECT_EQ(gpu_support({exact}, Version("12.0")), GpuSupport::none);
}

TEST(CheckDriver, NeedsANewerOneToCompilePtxThanToRunMachineCode) {
    EXPECT_TRUE(check_code("12.5", "8.0", "", with_gpus("8.6", "535.1")).empty());
    const auto too_old = std::get<DriverTooOld>(check_code("12.5", "7.0", "7.0", with_gpus("8.6", "535.1")).at(0));
    EXPECT_TRUE(too_old.for_ptx);
    EXPECT_EQ(too_old.need.number(0), 555);
    EXPECT_EQ(only<DriverTooOld>(check_code("12.5", "8.0", "", with_gpus("8.6", "470.1"))).need.number(0), 525);
    EXPECT_EQ(only<DriverMissing>(check_code("12.5", "8.0", "", with_gpus("8.6", ""))).wanted.first.number(0), 525);
    EXPECT_EQ(only<DriverPredatesGpu>(check_code("11.2", "8.0", "", with_gpus("8.9", "470.1"))).wanted.first,
              Version("520"));
}

TEST(CheckGpus, LeavesTheDriverOutWhereNoGpuHasCode) {
    EXPECT_TRUE(only<GpuCodeLacking>(check_code("12.5", "8.0", "", with_gpus("3.0", ""))).no_gpu_works);
    only<NoGpu>(check_code("12.5", "8.0", "", with_gpus("", "")));
}

TEST(CheckGpus, TellsOfEachGpuThatLacksCode) {
    const auto violations = check_code("12.5", "8.0", "", with_gpus("3.0 8.6 3.0", "580.1"));
    ASSERT_EQ(violations.size(), 2);
    EXPECT_FALSE(std::get<GpuCodeLacking>(violations[0]).no_gpu_works);
    EXPECT_EQ(causes(describe_all(violations, "it"), Severity::warning), Strings{"gpu-arch"});
}

TEST(CheckGpus, KnowsLibrariesThatFailOnALaterGpu) {
    EXPECT_TRUE(is_one_of<CudaPredatesGpu>(check_code("10.0", "7.0", "7.0", with_gpus("8.6", "580.1")).at(0)));
}

}  // namespace
}  // namespace tensorup
