#include "binary/instructions.h"

#include <random>

#include "code_samples.h"
#include "os/mapped_file.h"
#include "support/support.h"

namespace tensorup {
namespace {

using namespace std::string_literals;

const auto ret = "\xC3"s;
const auto addps = "\x0F\x58\xC1"s;
const auto vaddps = "\xC5\xF8\x58\xC1"s;
const auto vpmulld_256 = "\xC4\xE2\x7D\x40\xC1"s;
const auto vaddps_512 = "\x62\xF1\x7C\x48\x58\xC1"s;
const auto pmulld = "\x66\x0F\x38\x40\xC1"s;
const auto shl_cl = "\x48\xD3\xE0"s;
const auto shlx = "\xC4\xE2\xF1\xF7\xC0"s;
const auto tzcnt = "\xF3\x0F\xBC\xC0"s;
const auto cpuid = "\x0F\xA2"s;

std::string jump_if_zero(int distance) {
    return {'\x74', static_cast<char>(distance)};
}

/// Must come first in its function.
std::string call_ahead(int functions) {
    const int32_t distance = functions * static_cast<int32_t>(CodeSample::room) - 5;
    return "\xE8" + std::string(reinterpret_cast<const char*>(&distance), sizeof distance);
}

InstructionUse use_of(const CodeSample& sample) {
    auto use = instruction_use(sample.elf(), "elf").value();
    for (const auto& file : {sample.elf(true), sample.pe()}) {
        const auto other = instruction_use(file, "other").value();
        EXPECT_EQ(other.required, use.required);
        EXPECT_EQ(other.dispatched, use.dispatched);
    }
    EXPECT_EQ(use.evidence.empty(), use.required.empty());
    return use;
}

/// The first function is the initializer.
Strings needed_at_load(Strings functions) {
    return use_of({std::move(functions), {0}}).required;
}

/// A library whose functions repeat `pattern`.
CodeSample repeating(const Strings& pattern, size_t count) {
    CodeSample sample;
    for (size_t index = 0; index < count; ++index) {
        sample.functions.push_back(pattern[index % pattern.size()] + ret);
    }
    return sample;
}

TEST(Initializers, RequireWhatTheyRun) {
    EXPECT_EQ(needed_at_load({addps + tzcnt + ret + vaddps}), Strings());
    EXPECT_EQ(needed_at_load({pmulld + ret}), Strings{"sse4_1"});
    EXPECT_EQ(needed_at_load({vpmulld_256 + shlx + ret}), (Strings{"avx", "avx2", "bmi2"}));
    EXPECT_EQ(needed_at_load({vaddps_512 + ret}), (Strings{"avx", "avx512f"}));
    EXPECT_EQ(needed_at_load({call_ahead(1) + ret, vaddps + ret}), Strings{"avx"});
}

TEST(Initializers, RequireOnlyWhatIsOnEveryPath) {
    EXPECT_EQ(needed_at_load({jump_if_zero(4) + vaddps + ret}), Strings());
    EXPECT_EQ(needed_at_load({jump_if_zero(1) + ret + vaddps + ret}), Strings());
    EXPECT_EQ(needed_at_load({jump_if_zero(5) + vpmulld_256 + vaddps + ret}), Strings{"avx"});
    EXPECT_EQ(needed_at_load({jump_if_zero(6) + vpmulld_256 + ret + vaddps + ret}), Strings{"avx"});
    const auto jump_to_rax = "\xFF\xE0"s;
    EXPECT_EQ(needed_at_load({jump_if_zero(2) + jump_to_rax + vaddps + ret}), Strings());
}

TEST(Initializers, AreFollowedPastLoopsAndRecursion) {
    EXPECT_EQ(needed_at_load({addps + jump_if_zero(-5) + vaddps + ret}), Strings{"avx"});
    EXPECT_EQ(needed_at_load({call_ahead(1) + ret, call_ahead(-1) + ret}), Strings());
    const auto endless_loop = "\xEB\xFE"s;
    EXPECT_EQ(needed_at_load({endless_loop}), Strings());
}

TEST(Functions, ThatAllUseAvxRequireIt) {
    const auto use = use_of(repeating({vaddps, shl_cl, ""}, 90));
    EXPECT_EQ(use.required, Strings{"avx"});
    EXPECT_EQ(words(use.evidence.at(0)),
              "It was compiled for AVX: of 30 sampled functions with vector code, 30 use it.");
}

TEST(Functions, TellAvx2ThatIsRequiredFromAvx2ThatIsDispatched) {
    const auto kernel = vpmulld_256 + vpmulld_256;
    const auto for_avx = use_of(repeating({vaddps, shl_cl, kernel}, 90));
    EXPECT_EQ(for_avx.required, Strings{"avx"});
    EXPECT_EQ(for_avx.dispatched, Strings{"avx2"});
    const auto for_haswell = use_of(repeating({vaddps, shlx, kernel}, 90));
    EXPECT_EQ(for_haswell.required, (Strings{"avx", "avx2", "bmi2"}));
    EXPECT_EQ(for_haswell.dispatched, Strings());
}

TEST(Functions, WithBaselineCodeAmongThemDispatch) {
    const auto kernel = vaddps + vaddps;
    const auto use = use_of(repeating({kernel, kernel, kernel, kernel, kernel, kernel, addps}, 140));
    EXPECT_EQ(use.required, Strings());
    EXPECT_EQ(use.dispatched, Strings{"avx"});
}

TEST(Functions, ThatAreTooFewProveNothingEitherWay) {
    const auto use = use_of(repeating({vaddps + vaddps}, 10));
    EXPECT_EQ(use.required, Strings());
    EXPECT_EQ(use.dispatched, Strings());
}

TEST(Functions, ThatLieTogetherOrBesideCpuidMayBeKernels) {
    auto together = repeating({vaddps}, 40);
    append(together.functions, Strings(80, ret));
    EXPECT_EQ(use_of(together).required, Strings());
    auto with_dispatcher = repeating({vaddps}, 40);
    with_dispatcher.functions.push_back(cpuid + ret);
    EXPECT_EQ(use_of(with_dispatcher).required, Strings());
}

TEST(InstructionsBeyond, AreThoseThatTheProcessorLacks) {
    auto sample = repeating({vaddps, shlx, vpmulld_256 + vpmulld_256}, 90);
    sample.functions.push_back(vaddps_512 + ret);
    sample.initializers = {90};
    const auto beyond = [&](const Strings& cpu) { return instructions_beyond(cpu, sample.elf(), "elf").value(); };
    EXPECT_EQ(beyond({"avx"}).required, (Strings{"avx2", "bmi2", "avx512f"}));
    EXPECT_EQ(beyond({"avx", "avx2", "fma", "bmi2"}).required, Strings{"avx512f"});
    EXPECT_TRUE(beyond({"avx", "avx2", "fma", "bmi2", "avx512f"}).evidence.empty());
}

TEST(InstructionUse, OfABaselineProgramOrAnotherArchitectureIsNothing) {
    EXPECT_EQ(instruction_use(MappedFile::open(MISBEHAVE).value().bytes(), "misbehave").value().required, Strings());
    auto file = CodeSample{{vaddps + ret}, {0}}.elf();
    file[18] = '\xB7';
    EXPECT_EQ(instruction_use(file, "aarch64").value().required, Strings());
}

TEST(InstructionUse, OfADamagedFileIsAnAnswerOrBadInput) {
    auto sample = repeating({vaddps, call_ahead(1), jump_if_zero(-2)}, 12);
    sample.initializers = {0, 1, 2};
    std::mt19937 random(1);
    for (const auto& whole : {sample.elf(true), sample.pe()}) {
        EXPECT_EQ(instruction_use(whole.substr(0, whole.size() / 2), "half").error().cause, Cause::bad_input);
        for (int round = 0; round < 300; ++round) {
            auto file = whole;
            for (int change = 0; change < 30; ++change) {
                file[random() % file.size()] = static_cast<char>(random());
            }
            const auto use = instruction_use(file, "damaged");
            EXPECT_TRUE(use || use.error().cause == Cause::bad_input);
        }
    }
}

}  // namespace
}  // namespace tensorup
