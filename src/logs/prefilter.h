#pragma once

#include <cstdint>

#include "logs/literals.h"

namespace tensorup {

/// Finds where any of a thousand patterns may match, at over a gigabyte a second, so that the regular expressions see
/// only those lines.
///
/// It hashes four bytes at every second position. Each pattern is represented by five bytes of a literal that it
/// requires, which hold such a group whichever way they are aligned. The five are chosen to be rare in the very text
/// that is being read, and chosen again when that changes. The choice affects only the speed.
class Prefilter {
  public:
    struct Match {
        size_t at;
        size_t pattern;
    };

    /// Each pattern as its required_literals, which must outlive the prefilter. One that has none is never caught.
    explicit Prefilter(const std::vector<std::vector<Strings>>& patterns);

    /// Where a pattern's literal is, in the order of the text.
    const std::vector<Match>& scan(std::string_view text);

    /// Stops looking for a pattern.
    void drop(size_t pattern);
    bool has_dropped(size_t pattern) const { return dropped_[pattern]; }

  private:
    struct Probe {
        uint32_t hash;
        uint32_t bytes;
        uint32_t pattern;
        std::string_view literal;
        size_t offset;
    };

    void tune(std::string_view sample);
    void check(std::string_view text, size_t at, uint32_t hash);

    const std::vector<std::vector<Strings>>& patterns_;
    std::vector<bool> dropped_;
    std::vector<uint16_t> counts_;
    /// For each hash that is wanted, the index of its first probe.
    std::vector<uint32_t> first_probe_;
    std::vector<uint8_t> wanted_;
    std::vector<Probe> probes_;
    std::vector<Match> matches_;
    size_t wasted_ = 0;
    size_t patience_ = 0;
};

}  // namespace tensorup
