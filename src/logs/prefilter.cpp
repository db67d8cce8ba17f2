#include "logs/prefilter.h"

#include <array>
#include <cstring>
#include <limits>

namespace tensorup {
namespace {

constexpr unsigned hash_bits = 16;
constexpr size_t group = 4;

/// About as many idle checks as cost the time of one tuning.
constexpr size_t first_patience = 50000;

uint16_t pair_at(const char* bytes) {
    uint16_t pair = 0;
    std::memcpy(&pair, bytes, sizeof pair);
    // That bit makes letters small. It confuses some other characters, which costs only a check.
    return pair | 0x2020U;
}

/// In 16-bit steps, which SSE2 does eight at a time.
uint16_t hash_at(const char* bytes) {
    return static_cast<uint16_t>(pair_at(bytes) * 0x0123U + pair_at(bytes + 2) * 0x9E37U);
}

uint32_t group_at(const char* bytes) {
    return pair_at(bytes) | uint32_t{pair_at(bytes + 2)} << 16U;
}

bool equals_but_for_case(std::string_view text, std::string_view small) {
    return std::equal(text.begin(), text.end(), small.begin(), small.end(),
                      [](char a, char b) { return (a >= 'A' && a <= 'Z' ? a + ('a' - 'A') : a) == b; });
}

}  // namespace

Prefilter::Prefilter(const std::vector<std::vector<Strings>>& patterns)
    : patterns_(patterns), dropped_(patterns.size()), counts_(1U << hash_bits) {}

void Prefilter::drop(size_t pattern) {
    dropped_[pattern] = true;
}

void Prefilter::tune(std::string_view sample) {
    for (size_t at = 0; at + group <= sample.size(); ++at) {
        auto& count = counts_[hash_at(sample.data() + at)];
        count += count < std::numeric_limits<uint16_t>::max() ? 1 : 0;
    }
    const auto cost = [&](const std::string& literal, size_t offset) {
        return size_t{counts_[hash_at(literal.data() + offset)]} + counts_[hash_at(literal.data() + offset + 1)];
    };
    probes_.clear();
    for (uint32_t pattern = 0; pattern < patterns_.size(); ++pattern) {
        std::vector<Probe> best;
        size_t best_cost = std::numeric_limits<size_t>::max();
        for (size_t i = 0; i < patterns_[pattern].size() && !dropped_[pattern]; ++i) {
            std::vector<Probe> probes;
            size_t total = 0;
            for (const auto& literal : patterns_[pattern][i]) {
                size_t rarest = 0;
                for (size_t offset = 1; offset + shortest_literal <= literal.size(); ++offset) {
                    if (cost(literal, offset) < cost(literal, rarest)) {
                        rarest = offset;
                    }
                }
                total += cost(literal, rarest) + 1;
                for (const size_t offset : {rarest, rarest + 1}) {
                    probes.push_back({hash_at(literal.data() + offset), group_at(literal.data() + offset), pattern,
                                      literal, offset});
                }
            }
            if (total < best_cost) {
                best = std::move(probes);
                best_cost = total;
            }
        }
        append(probes_, best);
    }
    std::sort(probes_.begin(), probes_.end(), [](const Probe& a, const Probe& b) { return a.hash < b.hash; });
    wanted_.assign(counts_.size(), 0);
    first_probe_.resize(counts_.size());
    for (size_t i = probes_.size(); i-- > 0;) {
        wanted_[probes_[i].hash] = 1;
        first_probe_[probes_[i].hash] = static_cast<uint32_t>(i);
    }
    wasted_ = 0;
    // A text for which no choice is good must not spend its time on choosing.
    patience_ += first_patience;
}

void Prefilter::check(std::string_view text, size_t at, uint32_t hash) {
    ++wasted_;
    const uint32_t bytes = group_at(text.data() + at);
    for (size_t i = first_probe_[hash]; i < probes_.size() && probes_[i].hash == hash; ++i) {
        const auto& probe = probes_[i];
        if (probe.bytes == bytes && at >= probe.offset && !dropped_[probe.pattern] &&
            equals_but_for_case(text.substr(at - probe.offset, probe.literal.size()), probe.literal)) {
            matches_.push_back({at, probe.pattern});
            wasted_ += 10;
        }
    }
}

const std::vector<Prefilter::Match>& Prefilter::scan(std::string_view text) {
    if (wasted_ >= patience_) {
        tune(text);
    }
    matches_.clear();
    const uint8_t* wanted = wanted_.data();
    std::array<uint16_t, 256> hashes{};
    std::array<uint16_t, 256> suspects{};
    size_t at = 0;
    for (; at + 2 * hashes.size() + group <= text.size(); at += 2 * hashes.size()) {
        const char* bytes = text.data() + at;
        for (size_t i = 0; i < hashes.size(); ++i) {
            hashes[i] = hash_at(bytes + 2 * i);
        }
        // With no branch, since one here would be mispredicted too often.
        size_t count = 0;
        for (size_t i = 0; i < hashes.size(); i += 8) {
            const auto* h = &hashes[i];
            suspects[count] = static_cast<uint16_t>(i);
            count += wanted[h[0]] | wanted[h[1]] | wanted[h[2]] | wanted[h[3]] | wanted[h[4]] | wanted[h[5]] |
                     wanted[h[6]] | wanted[h[7]];
        }
        for (size_t k = 0; k < count; ++k) {
            for (size_t i = suspects[k]; i < suspects[k] + 8U; ++i) {
                if (wanted[hashes[i]] != 0) {
                    check(text, at + 2 * i, hashes[i]);
                }
            }
        }
    }
    for (; at + group <= text.size(); at += 2) {
        if (const auto hash = hash_at(text.data() + at); wanted[hash] != 0) {
            check(text, at, hash);
        }
    }
    return matches_;
}

}  // namespace tensorup
