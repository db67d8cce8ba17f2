#include "binary/instructions_loading.h"

#include <array>

namespace tensorup {
namespace {

constexpr int deepest_call = 6;
constexpr size_t most_blocks = 64;
constexpr FeatureSet never_returns = ~FeatureSet{0};

}  // namespace

/// Instructions up to the first that may go elsewhere. Blocks can overlap.
struct UnavoidableFeatures::Block {
    FeatureSet own = 0;
    /// Addresses at first, then indexes of blocks. None for a return.
    std::array<uint64_t, 2> next{};
    size_t next_count = 0;
    FeatureSet unavoidable = never_returns;
};

FeatureSet UnavoidableFeatures::of(uint64_t function, int64_t budget) {
    limit_ = decoded_ + budget;
    return of_function(function, 0);
}

// NOLINTNEXTLINE(misc-no-recursion): deepest_call bounds it.
UnavoidableFeatures::Block UnavoidableFeatures::read_block(uint64_t address, int depth) {
    using Flow = Instruction::Flow;
    Block block;
    for (auto code = map_.code_at(address); decoded_ < limit_;) {
        ++decoded_;
        const auto instruction = decode_instruction(code, address);
        if (!instruction || instruction->flow == Flow::leave || instruction->flow == Flow::trap) {
            break;
        }
        block.own |= instruction->needs;
        address += instruction->length;
        code.remove_prefix(instruction->length);
        if (instruction->flow == Flow::onward) {
            continue;
        }
        const auto target = instruction->operand != 0 ? map_.bound_at(instruction->operand) : instruction->target;
        if (instruction->flow != Flow::call) {
            block.next = {target, address};
            block.next_count = instruction->flow == Flow::branch ? 2 : 1;
            break;
        }
        block.own |= of_function(target, depth + 1);
    }
    return block;
}

// NOLINTNEXTLINE(misc-no-recursion)
FeatureSet UnavoidableFeatures::of_function(uint64_t address, int depth) {
    if (address == 0 || depth > deepest_call) {
        return 0;
    }
    // A function that is still being read counts as using nothing.
    if (const auto [entry, is_new] = known_.try_emplace(address, 0); !is_new) {
        return entry->second;
    }
    std::vector<uint64_t> starts = {address};
    std::vector<Block> blocks;
    while (blocks.size() < starts.size()) {
        const auto start = starts[blocks.size()];
        auto& block =
            blocks.emplace_back(start != 0 && blocks.size() < most_blocks ? read_block(start, depth) : Block());
        for (size_t way = 0; way < block.next_count; ++way) {
            const auto index = std::find(starts.begin(), starts.end(), block.next.at(way)) - starts.begin();
            if (index == std::ssize(starts)) {
                starts.push_back(block.next.at(way));
            }
            block.next.at(way) = static_cast<uint64_t>(index);
        }
    }
    // The sets start full and only shrink, so that a loop hides nothing that follows it.
    for (bool changed = true; changed;) {
        changed = false;
        for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
            FeatureSet later = block->next_count > 0 ? never_returns : 0;
            for (size_t way = 0; way < block->next_count; ++way) {
                later &= blocks[block->next.at(way)].unavoidable;
            }
            changed = changed || block->unavoidable != (block->own | later);
            block->unavoidable = block->own | later;
        }
    }
    return known_[address] = blocks[0].unavoidable == never_returns ? blocks[0].own : blocks[0].unavoidable;
}

}  // namespace tensorup
