#include "base/range.h"

#include <stdexcept>

#include "base/strings.h"

namespace tensorup {
namespace {

constexpr size_t most_clauses = 100;

}  // namespace

Range::Range(std::string_view text) {
    auto parsed = parse(text);
    if (!parsed) {
        throw std::invalid_argument("not a version range: " + std::string(text));
    }
    *this = std::move(*parsed);
}

std::optional<Range::Clause> Range::parse_clause(std::string_view text) {
    const auto sign_length = std::min(text.find_first_not_of("<>=!~"), text.size());
    Clause clause{.sign = std::string(text.substr(0, sign_length))};
    if (!has(Strings{"==", "===", "!=", "~=", "<", "<=", ">", ">="}, clause.sign)) {
        return std::nullopt;
    }
    text.remove_prefix(sign_length);
    if (text.ends_with(".*")) {
        // Old pip took ">=3.5.*" and dropped the wildcard.
        clause.wildcard = clause.sign == "==" || clause.sign == "!=";
        text.remove_suffix(2);
    }
    const auto version = Version::parse(text);
    if (!version || (clause.sign == "~=" && version->size() < 2)) {
        return std::nullopt;
    }
    clause.version = *version;
    return clause;
}

std::optional<Range> Range::parse(std::string_view text) {
    Range range;
    for (const auto& piece : split(text, ",")) {
        const auto clause = parse_clause(piece);
        if (!clause || range.clauses_.size() == most_clauses) {
            return std::nullopt;
        }
        range.clauses_.push_back(*clause);
    }
    return range;
}

std::optional<Range> Range::parse_loose(std::string_view text) {
    text = trim(text);
    const bool wildcard = text.ends_with(".*") || text.ends_with(".x");
    if (const auto version = Version::parse(text.substr(0, text.size() - (wildcard ? 2 : 0)))) {
        const bool whole_series = wildcard || (version->size() < 3 && !version->is_prerelease());
        return whole_series ? starting_with(*version) : exactly(*version);
    }
    auto range = parse(text);
    return range && !range->is_any() ? range : std::nullopt;
}

Range Range::exactly(const Version& version) {
    Range range;
    range.clauses_.push_back({"==", version, false});
    return range;
}

Range Range::starting_with(const Version& prefix) {
    Range range;
    range.clauses_.push_back({"==", prefix, true});
    return range;
}

bool Range::Clause::admits(const Version& candidate) const {
    if (sign == "~=") {
        return candidate >= version && candidate.starts_with(version.first(version.size() - 1));
    }
    if (sign == "<") {
        // "<2.16" keeps out 2.16.0rc0 as well.
        return (version.is_prerelease() || !candidate.is_prerelease() ? candidate : candidate.first(candidate.size())) <
               version;
    }
    if (sign == ">") {
        return candidate > version;
    }
    if (sign == "<=" || sign == ">=") {
        return sign == "<=" ? candidate <= version : candidate >= version;
    }
    return (wildcard ? candidate.starts_with(version) : candidate == version) == (sign != "!=");
}

bool Range::contains(const Version& version) const {
    return std::all_of(clauses_.begin(), clauses_.end(), [&](const Clause& clause) { return clause.admits(version); });
}

std::optional<Version> Range::lowest() const {
    // A range that holds anything holds zero, one of its bounds, or the version just past one.
    Versions candidates = {Version("0")};
    for (const auto& clause : clauses_) {
        candidates.push_back(clause.version);
        candidates.push_back(clause.version.next(clause.version.size()));
    }
    for (const size_t depth : {size_t{0}, size_t{3}, size_t{8}}) {
        for (size_t i = 0; depth > 0 && i < clauses_.size(); ++i) {
            candidates.push_back(clauses_[i].version.next(std::max(depth, clauses_[i].version.size())));
        }
        std::stable_sort(candidates.begin(), candidates.end());
        for (const auto& candidate : candidates) {
            if (contains(candidate)) {
                return candidate;
            }
        }
    }
    return std::nullopt;
}

std::optional<Version> Range::exact() const {
    for (const auto& clause : clauses_) {
        if (clause.sign.starts_with("==") && !clause.wildcard) {
            return clause.version;
        }
    }
    return std::nullopt;
}

Range Range::operator&(const Range& other) const {
    Range both = *this;
    append(both.clauses_, other.clauses_);
    return both;
}

Range Range::tightened() const {
    Range result;
    for (const auto& clause : clauses_) {
        const bool is_bound = clause.sign.starts_with('<') || clause.sign.starts_with('>');
        const auto earlier = std::find_if(result.clauses_.begin(), result.clauses_.end(),
                                          [&](const Clause& other) { return is_bound && other.sign == clause.sign; });
        if (earlier == result.clauses_.end()) {
            result.clauses_.push_back(clause);
        } else if (earlier->admits(clause.version)) {
            *earlier = clause;
        }
    }
    return result;
}

std::string Range::text() const {
    Strings parts;
    for (const auto& clause : clauses_) {
        parts.push_back(clause.sign + clause.version.text() + (clause.wildcard ? ".*" : ""));
    }
    return join(parts, ",");
}

}  // namespace tensorup
