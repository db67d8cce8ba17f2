#include "binary/instructions.h"

#include "binary/instructions_loading.h"
#include "binary/instructions_sample.h"
#include "messages/binary.h"
#include "messages/instructions.h"

namespace tensorup {
namespace {

FeatureSet features_named(const Strings& names) {
    FeatureSet features = 0;
    for (const auto& name : names) {
        features |= feature_named(name);
    }
    return features;
}

/// With what every processor that has them has too.
FeatureSet with_older_features(FeatureSet features) {
    if ((features & features_named({"avx2", "bmi2", "avx512f"})) != 0) {
        features |= features_named({"f16c", "bmi1"});
    }
    if ((features & features_named({"sse4_2", "avx"})) != 0) {
        features |= features_named({"sse4_1", "sse4_2", "popcnt"});
    }
    return (features & feature_named("sse4_1")) != 0 ? features | features_named({"pni", "ssse3"}) : features;
}

/// Gathers the features that a file requires, beyond those that are granted.
class Requirements {
  public:
    Requirements(const CodeMap& map, FeatureSet granted) : map_(map), granted_(granted) {
        uint64_t size = 0;
        for (const auto& stretch : map.code) {
            size += stretch.bytes.size();
        }
        budget_ = static_cast<int64_t>(std::clamp<uint64_t>(size / 512, 4'000, 100'000));
    }

    void follow_initializers() {
        UnavoidableFeatures unavoidable(map_);
        FeatureSet needed = 0;
        auto budget = budget_;
        const auto each = std::max<int64_t>(budget / static_cast<int64_t>(map_.initializer_count + 1), 500);
        visit_spread(map_.initializer_count, [&](uint64_t index) {
            needed |= unavoidable.of(map_.initializer(index), each);
            budget -= cost_of_visit;
            return unavoidable.decoded() < budget;
        });
        require(needed, msg::instructions::at_load({.features = join(feature_names(needed & ~granted_), ", ")}));
    }

    void look_for_kernels() { seen_ |= wide_vector_features(map_, budget_); }

    void poll_functions() {
        const auto [avx, bmi2, seen] = sample_functions(map_, budget_);
        seen_ |= seen;
        in_doubt_ |= avx.is_open() ? ~FeatureSet{0} : 0;
        in_doubt_ |= avx.without < avx.with && bmi2.is_open() ? features_named({"avx2", "fma", "bmi2"}) : 0;
        if (avx.is_carried) {
            require(feature_named("avx"),
                    msg::instructions::built_for_avx({.count = avx.with, .total = avx.with + avx.without}));
        }
        // BMI2 shows in ordinary code, where AVX2 and FMA do not. No processor has it and AVX but not those.
        if (avx.is_carried && bmi2.is_carried) {
            require(feature_named("bmi2") | (seen_ & features_named({"avx2", "fma"})),
                    msg::instructions::built_for_avx2({.count = bmi2.with, .total = bmi2.with + bmi2.without}));
        }
    }

    Strings required() const { return feature_names(required_); }
    Strings dispatched() const { return feature_names(seen_ & ~with_older_features(required_ | in_doubt_)); }
    const std::vector<Text>& evidence() const { return evidence_; }

  private:
    void require(FeatureSet features, Text why) {
        if ((features & ~granted_) != 0) {
            required_ |= features & ~granted_;
            evidence_.push_back(std::move(why));
        }
    }

    const CodeMap& map_;
    FeatureSet granted_;
    int64_t budget_ = 0;
    FeatureSet required_ = 0;
    FeatureSet seen_ = 0;
    /// Reported neither as required nor as dispatched.
    FeatureSet in_doubt_ = 0;
    std::vector<Text> evidence_;
};

/// Empty for another architecture.
CodeMap x86_64_code(std::string_view bytes) {
    const auto format = format_of(bytes);
    if (!format) {
        throw Malformed{bytes.empty() ? msg::binary::empty() : msg::binary::other_format()};
    }
    const auto map = [](const auto& file) { return file.arch() == "x86_64" ? map_code(file) : CodeMap(); };
    return format == Format::elf ? map(ElfFile(bytes)) : map(PeFile(bytes));
}

}  // namespace

Result<InstructionUse> instruction_use(std::string_view bytes, const std::string& name) {
    return reading(name, [&] {
        const auto map = x86_64_code(bytes);
        Requirements found(map, 0);
        found.follow_initializers();
        found.look_for_kernels();
        found.poll_functions();
        return InstructionUse{found.required(), found.dispatched(), found.evidence()};
    });
}

Result<InstructionUse> instructions_beyond(const Strings& cpu_features, std::string_view bytes,
                                           const std::string& name) {
    return reading(name, [&] {
        const auto granted = features_named(cpu_features);
        const auto lacks_any = [&](const Strings& names) { return (features_named(names) & ~granted) != 0; };
        const auto map = x86_64_code(bytes);
        Requirements found(map, granted);
        found.follow_initializers();
        if (lacks_any({"avx", "avx2", "fma", "bmi2"})) {
            found.look_for_kernels();
            found.poll_functions();
        }
        return InstructionUse{found.required(), {}, found.evidence()};
    });
}

}  // namespace tensorup
