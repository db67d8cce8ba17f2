#pragma once

#include <bit>

#include "binary/code_map.h"
#include "binary/instructions_decode.h"

// A budget is counted in instructions decoded, so that the answer never depends on the clock.

namespace tensorup {

/// Finding a function costs as much as decoding this many instructions.
constexpr int64_t cost_of_visit = 24;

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

/// Of the sampled functions that had a use for a feature, how many use it, and how many were compiled without it.
struct Poll {
    int with = 0;
    int without = 0;
    /// The feature was allowed for the whole file, and not for chosen kernels.
    bool is_carried = false;

    /// Too few to tell, and none of them speaks for dispatch.
    bool is_open() const { return !is_carried && with > 0 && without == 0; }
};

struct FunctionSample {
    Poll avx;
    Poll bmi2;
    FeatureSet seen = 0;
};

/// Stops when the polls are decided. One that stays close may cost several times the budget.
FunctionSample sample_functions(const CodeMap& map, int64_t budget);

/// Looks through stretches of the code for runs of 256-bit or 512-bit instructions, which are too rare in a large
/// library for a sample of functions to meet.
FeatureSet wide_vector_features(const CodeMap& map, int64_t budget);

}  // namespace tensorup
