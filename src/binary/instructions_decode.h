#pragma once

#include <cstdint>
#include <optional>

#include "base/strings.h"

namespace tensorup {

/// One bit for each instruction set beyond baseline x86-64.
using FeatureSet = uint32_t;

/// By its name in /proc/cpuinfo.
FeatureSet feature_named(std::string_view name);
Strings feature_names(FeatureSet features);

/// What the search for required features needs to know of one x86-64 instruction.
struct Instruction {
    enum class Flow : uint8_t { onward, call, jump, branch, leave, trap };

    uint8_t length = 0;
    Flow flow = Flow::onward;
    FeatureSet needs = 0;
    /// A compiler that was allowed these would have written another instruction in its place.
    FeatureSet shuns = 0;
    /// Where a direct call, jump or branch goes; otherwise 0.
    uint64_t target = 0;
    /// The address in an operand that is relative to the instruction pointer; otherwise 0.
    uint64_t operand = 0;
};

/// The instruction that `code` starts with, when loaded at `address`. Nothing if there is no valid one.
std::optional<Instruction> decode_instruction(std::string_view code, uint64_t address);

}  // namespace tensorup
