#pragma once

#include <unordered_map>

#include "binary/code_map.h"
#include "binary/instructions_decode.h"

namespace tensorup {

/// Finds the features that a function uses on every path to its return. Code behind a test of the processor has a
/// path round it, and so never counts. Whatever cannot be followed counts as a return that uses nothing.
class UnavoidableFeatures {
  public:
    explicit UnavoidableFeatures(const CodeMap& map) : map_(map) {}

    /// Decodes at most `budget` instructions.
    FeatureSet of(uint64_t function, int64_t budget);

    /// How many it has decoded in all.
    int64_t decoded() const { return decoded_; }

  private:
    struct Block;

    FeatureSet of_function(uint64_t address, int depth);
    Block read_block(uint64_t address, int depth);

    const CodeMap& map_;
    std::unordered_map<uint64_t, FeatureSet> known_;
    int64_t decoded_ = 0;
    int64_t limit_ = 0;
};

}  // namespace tensorup
