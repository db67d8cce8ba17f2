#pragma once

#include "base/version.h"

namespace tensorup {

/// A set of versions, written as PEP 440 specifiers: ">=2.5,<2.9", "==2.10.*", "~=1.13.1". Empty means any version.
class Range {
  public:
    Range() = default;

    /// For literals in the code; throws std::invalid_argument when `text` is no range.
    explicit Range(std::string_view text);

    static std::optional<Range> parse(std::string_view text);

    /// As typed on a command line: specifiers, or a bare version, where "2" and "2.10" mean the whole series and
    /// "2.10.1" that release.
    static std::optional<Range> parse_loose(std::string_view text);

    static Range exactly(const Version& version);
    static Range starting_with(const Version& prefix);

    bool is_any() const { return clauses_.empty(); }
    bool contains(const Version& version) const;
    bool overlaps(const Range& other) const { return (*this & other).lowest().has_value(); }

    /// A version in the range, as low as its bounds name; nothing when the range is empty.
    std::optional<Version> lowest() const;

    /// The version of an "==" clause with no wildcard.
    std::optional<Version> exact() const;

    Range operator&(const Range& other) const;
    std::string text() const;

    /// The same set, without the lower and upper bounds that a tighter one of the same sign makes idle.
    Range tightened() const;

  private:
    struct Clause {
        std::string sign;
        Version version;
        bool wildcard = false;

        bool admits(const Version& candidate) const;
    };

    static std::optional<Clause> parse_clause(std::string_view text);

    std::vector<Clause> clauses_;
};

}  // namespace tensorup
