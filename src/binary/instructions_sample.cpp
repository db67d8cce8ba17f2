#include "binary/instructions_sample.h"

namespace tensorup {
namespace {

/// What some consecutive instructions have in them.
struct Reading {
    FeatureSet needs = 0;
    /// Needed by more than one. Data amid the code can read as one stray instruction.
    FeatureSet repeated = 0;
    FeatureSet shuns = 0;
    bool asks_processor = false;
    int64_t count = 0;
};

Reading read_instructions(std::string_view code, int64_t most) {
    Reading reading;
    for (; reading.count < most && !code.empty(); ++reading.count) {
        const auto instruction = decode_instruction(code, 0);
        if (!instruction) {
            break;
        }
        reading.repeated |= reading.needs & instruction->needs;
        reading.needs |= instruction->needs;
        reading.shuns |= instruction->shuns;
        reading.asks_processor = reading.asks_processor || code.starts_with("\x0F\xA2");
        code.remove_prefix(instruction->length);
    }
    return reading;
}

class Count {
  public:
    /// It takes `fewest` functions that use the feature to carry the poll, and `enough` to end it early.
    Count(std::string_view feature, int fewest, int enough)
        : feature_(feature_named(feature)), fewest_(fewest), enough_(enough) {}

    void add(const Reading& function, uint64_t eighth) {
        if ((function.shuns & feature_) != 0) {
            ++without_;
        } else if ((function.needs & feature_) != 0) {
            ++with_;
            eighths_ |= 1U << eighth;
        }
    }

    bool is_lost() const { return without_ >= 4 && with_ < 4 * without_; }
    bool has_enough() const { return with_ >= enough_; }
    bool has_any() const { return with_ > 0; }

    /// Dispatched kernels lie together, while a compiler's flag shows all over the file.
    Poll poll() const {
        return {with_, without_, with_ >= fewest_ && with_ >= 19 * without_ && std::popcount(eighths_) >= 5};
    }

  private:
    FeatureSet feature_;
    int fewest_;
    int enough_;
    int with_ = 0;
    int without_ = 0;
    unsigned eighths_ = 0;
};

constexpr char vex_prefix = '\xC4';
constexpr char evex_prefix = '\x62';

/// Whether the two bytes after the prefix fit it, and for VEX also ask for 256 bits.
bool may_be_wide(std::string_view code) {
    if (code.size() < 3) {
        return false;
    }
    const unsigned map = static_cast<uint8_t>(code[1]) & (code[0] == vex_prefix ? 0x1FU : 0x0FU);
    return map >= 1 && map <= 3 && (static_cast<uint8_t>(code[2]) & 4U) != 0;
}

/// The place is not known to start an instruction, so it counts only if valid code follows that has more of its kind.
FeatureSet new_features_at(std::string_view code, FeatureSet known, int64_t& budget) {
    constexpr int64_t run = 12;
    --budget;
    const auto first = decode_instruction(code, 0);
    if (!first || (first->needs & ~known) == 0) {
        return 0;
    }
    budget -= run;
    const auto following = read_instructions(code.substr(first->length), run);
    return following.count == run ? first->needs & following.repeated : 0;
}

}  // namespace

FunctionSample sample_functions(const CodeMap& map, int64_t budget) {
    constexpr int64_t most_of_a_function = 200;
    Count avx("avx", 20, 100);
    Count bmi2("bmi2", 12, 16);
    FeatureSet seen = 0;
    bool asks_processor = false;
    int64_t spent = 0;
    visit_spread(map.function_count, [&](uint64_t index) {
        const auto function = read_instructions(map.function(index).bytes, most_of_a_function);
        avx.add(function, index * 8 / map.function_count);
        bmi2.add(function, index * 8 / map.function_count);
        seen |= function.repeated;
        asks_processor = asks_processor || function.asks_processor;
        spent += cost_of_visit + function.count;
        const bool is_decided = avx.is_lost() || (avx.has_enough() && (bmi2.is_lost() || bmi2.has_enough()));
        return !is_decided && spent < (avx.has_any() ? std::max<int64_t>(2 * budget, 30'000) : budget);
    });
    FunctionSample sample{avx.poll(), bmi2.poll(), seen};
    // A small library can be all kernels but for the one function that chooses among them.
    sample.avx.is_carried = sample.avx.is_carried && (avx.has_enough() || !asks_processor);
    return sample;
}

FeatureSet wide_vector_features(const CodeMap& map, int64_t budget) {
    if (map.function_count == 0) {
        return 0;
    }
    // The segment may hold constants and GPU code too, before the first function and after the last.
    const auto first = map.function(0);
    const auto last = map.function(map.function_count - 1);
    if (first.bytes.empty() || last.bytes.empty()) {
        return 0;
    }
    const auto code = map.code_at(first.address).substr(0, last.address + last.bytes.size() - first.address);
    constexpr uint64_t window_size = 16384;
    constexpr int64_t cost_of_window = 64;
    FeatureSet features = 0;
    visit_spread((code.size() + window_size - 1) / window_size, [&](uint64_t index) {
        const auto window = code.substr(index * window_size, window_size);
        for (const char prefix : {vex_prefix, evex_prefix}) {
            int tries = 32;
            for (auto at = window.find(prefix); at < window.size() && tries > 0; at = window.find(prefix, at + 1)) {
                if (may_be_wide(window.substr(at))) {
                    features |= new_features_at(window.substr(at), features, budget);
                    --tries;
                }
            }
        }
        budget -= cost_of_window;
        return budget > 0;
    });
    return features;
}

}  // namespace tensorup
