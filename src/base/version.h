#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorup {

/// A version of a package, Python, driver or tool, ordered as in PEP 440: number by number, with 2.10 equal to 2.10.0
/// and dev < a < b < rc < final < post. It keeps its spelling, since "570.124.06" must print as it came.
class Version {
  public:
    Version() = default;

    /// For literals in the code; throws std::invalid_argument when `text` is no version.
    explicit Version(std::string_view text);

    static std::optional<Version> parse(std::string_view text);

    const std::string& text() const { return text_; }
    size_t size() const { return numbers_.size(); }
    long long number(size_t index) const { return index < numbers_.size() ? numbers_[index] : 0; }
    bool is_prerelease() const { return phase_ < Phase::final; }

    /// The first `count` numbers alone.
    Version first(size_t count) const;

    /// Major and minor: 2.10 for 2.10.1.
    Version series() const { return first(2); }

    /// The first `count` numbers with the last of them raised: next(2) of 2.10.1 is 2.11.
    Version next(size_t count) const;

    bool starts_with(const Version& prefix) const;

    std::strong_ordering operator<=>(const Version& other) const;
    bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

  private:
    enum class Phase { dev, alpha, beta, candidate, final, post };

    static Version from_numbers(std::vector<long long> numbers);
    bool parse_suffix(std::string_view suffix);

    std::string text_;
    std::vector<long long> numbers_;
    Phase phase_ = Phase::final;
    long long serial_ = 0;
};

using Versions = std::vector<Version>;

std::vector<std::string> spellings(const Versions& versions);

}  // namespace tensorup
