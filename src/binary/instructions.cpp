#include "binary/instructions.h"

#include <bit>

#include "binary/instructions_loading.h"

namespace tensorup {
namespace {

/// Visits 0 to count-1 until `visit` returns false, in an order whose every beginning is spread evenly over them.
template <class Visit>
void visit_spread(uint64_t count, Visit visit) {
    const auto span = std::bit_ceil(count);
    // Any odd step comes to each number once. This one, the golden ratio, leaves the smallest gaps.
    const auto step = static_cast<uint64_t>(static_cast<double>(span) * 0.6180339887) | 1U;
    for (uint64_t turn = 0; turn < span; ++turn) {
        if (const auto index = turn * step & (span - 1); index < count && !visit(index)) {
            return;
        }
    }
}

/// What to spend on each kind of evidence, counted in instructions decoded.
int64_t decoding_budget(const CodeMap& map) {
    uint64_t size = 0;
    for (const auto& stretch : map.code) {
        size += stretch.bytes.size();
    }
    return static_cast<int64_t>(std::clamp<uint64_t>(size / 512, 4'000, 150'000));
}

/// Finding a function costs as much as decoding this many instructions.
constexpr int64_t cost_of_visit = 24;

FeatureSet needed_to_load(const CodeMap& map, std::vector<Text>& evidence) {
    UnavoidableFeatures unavoidable(map);
    FeatureSet needed = 0;
    auto budget = decoding_budget(map);
    const auto each = std::max<int64_t>(budget / static_cast<int64_t>(map.initializer_count + 1), 500);
    visit_spread(map.initializer_count, [&](uint64_t index) {
        const auto address = map.initializer(index);
        if (const auto added = unavoidable.of(address, each) & ~needed; added != 0) {
            evidence.push_back(say("instructions.at-load", {{"features", join(feature_names(added), ", ")}}));
            needed |= added;
        }
        budget -= cost_of_visit;
        return unavoidable.decoded() < budget;
    });
    return needed;
}

/// Of the functions that had a use for a feature, how many use it, and how many were compiled without it.
struct Poll {
    FeatureSet feature = 0;
    int with = 0;
    int without = 0;

    bool is_carried() const { return with >= 20 && with >= 9 * without; }
    bool is_open() const { return without < 8 || with >= 4 * without; }
};

struct Sample {
    Poll avx{feature_named("avx")};
    Poll bmi2{feature_named("bmi2")};
    FeatureSet seen = 0;
};

/// Gives the number of instructions that it decoded.
int64_t add_to_sample(CodeMap::Stretch function, Sample& sample) {
    constexpr int64_t most_instructions = 200;
    FeatureSet needs = 0;
    FeatureSet repeated = 0;
    FeatureSet shuns = 0;
    int64_t count = 0;
    for (; count < most_instructions && !function.bytes.empty(); ++count) {
        const auto instruction = decode_instruction(function.bytes, function.address);
        if (!instruction) {
            break;
        }
        repeated |= needs & instruction->needs;
        needs |= instruction->needs;
        shuns |= instruction->shuns;
        function.bytes.remove_prefix(instruction->length);
    }
    // A table of jumps inside a function can read as one stray instruction.
    sample.seen |= repeated;
    for (auto* poll : {&sample.avx, &sample.bmi2}) {
        poll->without += (shuns & poll->feature) != 0 ? 1 : 0;
        poll->with += (needs & ~shuns & poll->feature) != 0 ? 1 : 0;
    }
    return count;
}

Sample sample_functions(const CodeMap& map) {
    Sample sample;
    const auto budget = decoding_budget(map);
    int64_t spent = 0;
    visit_spread(map.function_count, [&](uint64_t index) {
        spent += cost_of_visit + add_to_sample(map.function(index), sample);
        // A verdict of "required" gets a larger sample than a small file's budget buys.
        const bool is_promising = sample.avx.with > 0 && sample.avx.is_open() && sample.avx.with < 200;
        return spent < budget || (is_promising && spent < 100'000);
    });
    return sample;
}

InstructionUse judge_code(const CodeMap& map) {
    InstructionUse use;
    auto required = needed_to_load(map, use.evidence);
    const auto sample = sample_functions(map);
    if (sample.avx.is_carried()) {
        required |= sample.avx.feature;
        use.evidence.push_back(say("instructions.built-for-avx",
                                   {{"count", sample.avx.with}, {"total", sample.avx.with + sample.avx.without}}));
        if (sample.bmi2.is_carried()) {
            // Every processor that has both AVX and BMI2 has these too.
            required |= sample.bmi2.feature | (sample.seen & (feature_named("avx2") | feature_named("fma")));
            use.evidence.push_back(
                say("instructions.built-for-avx2",
                    {{"count", sample.bmi2.with}, {"total", sample.bmi2.with + sample.bmi2.without}}));
        }
    }
    use.required = feature_names(required);
    use.dispatched = feature_names(sample.seen & ~required);
    return use;
}

template <class File>
InstructionUse judge_file(const File& file) {
    return file.arch() == "x86_64" ? judge_code(map_code(file)) : InstructionUse();
}

}  // namespace

Result<InstructionUse> instruction_use(std::string_view bytes, const std::string& name) {
    return reading(name, [&] {
        const auto format = format_of(bytes);
        if (!format) {
            throw Malformed{bytes.empty() ? say("binary.empty") : say("binary.other-format")};
        }
        return format == Format::elf ? judge_file(ElfFile(bytes)) : judge_file(PeFile(bytes));
    });
}

}  // namespace tensorup
