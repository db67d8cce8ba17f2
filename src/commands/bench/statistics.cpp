#include "commands/bench/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace tensorup {
namespace {

/// The share of Student's distribution within t = sqrt(degrees) * tan(angle): Abramowitz and Stegun, 26.7.3 and 4.
double share_within(double angle, size_t degrees) {
    const bool odd = degrees % 2 == 1;
    double term = std::sin(angle) * (odd ? std::cos(angle) : 1);
    double sum = 0;
    for (size_t k = odd ? 3 : 2; k <= degrees; k += 2) {
        sum += term;
        term *= std::pow(std::cos(angle), 2) * static_cast<double>(k - 1) / static_cast<double>(k);
    }
    return odd ? 2 / std::numbers::pi * (angle + sum) : sum;
}

}  // namespace

double median(Numbers numbers) {
    std::sort(numbers.begin(), numbers.end());
    return (numbers[(numbers.size() - 1) / 2] + numbers[numbers.size() / 2]) / 2;
}

double student_t(double confidence, size_t degrees) {
    double low = 0;
    double high = std::numbers::pi / 2;
    for (int step = 0; step < 50; ++step) {
        const double middle = (low + high) / 2;
        (share_within(middle, degrees) < confidence ? low : high) = middle;
    }
    return std::sqrt(static_cast<double>(degrees)) * std::tan(low);
}

Speedup::Verdict Speedup::verdict() const {
    constexpr double least = 1.02;
    constexpr double large = 1.5;
    if (!interval) {
        return Verdict::unknown;
    }
    if (interval->first > least || interval->second < 1 / least) {
        return ratio > 1 ? Verdict::faster : Verdict::slower;
    }
    return std::max(ratio, 1 / ratio) < large ? Verdict::same : Verdict::unknown;
}

Speedup speedup(const Numbers& baseline_times, const Numbers& times, size_t comparisons) {
    Numbers logs(std::min(baseline_times.size(), times.size()));
    for (size_t round = 0; round < logs.size(); ++round) {
        logs[round] = std::log(baseline_times[round] / times[round]);
    }
    const auto count = static_cast<double>(logs.size());
    const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / count;
    if (logs.size() < 2) {
        return {std::exp(mean)};
    }
    const double squares = std::accumulate(logs.begin(), logs.end(), 0.0,
                                           [&](double sum, double log) { return sum + std::pow(log - mean, 2); });
    const double t = student_t(1 - 0.05 / static_cast<double>(comparisons), logs.size() - 1);
    // Two rounds that disagree would overflow.
    const double margin = std::min(t * std::sqrt(squares / (count - 1) / count), 100.0);
    return {std::exp(mean), std::pair(std::exp(mean - margin), std::exp(mean + margin))};
}

double relative_difference(const Numbers& a, const Numbers& b) {
    if (a.size() != b.size()) {
        return std::numeric_limits<double>::infinity();
    }
    double apart = 0;
    double length_a = 0;
    double length_b = 0;
    for (size_t i = 0; i < a.size(); ++i) {
        apart = std::hypot(apart, a[i] - b[i]);
        length_a = std::hypot(length_a, a[i]);
        length_b = std::hypot(length_b, b[i]);
    }
    return apart == 0 ? 0 : apart / std::max(length_a, length_b);
}

}  // namespace tensorup
