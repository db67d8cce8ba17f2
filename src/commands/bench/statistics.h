#pragma once

#include <optional>
#include <vector>

namespace tensorup {

using Numbers = std::vector<double>;

/// Of at least one number.
double median(Numbers numbers);

/// The t within which, on either side, Student's distribution has the share `confidence`.
double student_t(double confidence, size_t degrees);

/// How many times as fast one thing is as another.
struct Speedup {
    enum class Verdict { unknown, same, faster, slower };

    double ratio = 1;
    /// None from a single round.
    std::optional<std::pair<double, double>> interval;

    /// A difference counts only when the whole interval lies more than 2% from 1. A ratio beyond 1.5 that
    /// does not count is unknown: it is no evidence of sameness.
    Verdict verdict() const;
};

/// The times are paired by round, so that what slows a whole round cancels. The intervals of `comparisons` such
/// speedups all hold together with 95% confidence.
Speedup speedup(const Numbers& baseline_times, const Numbers& times, size_t comparisons);

/// The length of the difference over that of the longer. Infinite when they differ in size.
double relative_difference(const Numbers& a, const Numbers& b);

}  // namespace tensorup
