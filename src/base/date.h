#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace tensorup {

/// A day, in UTC.
struct Date {
    /// Since 1970-01-01.
    long long days = 0;

    /// YYYY-MM-DD. YYYY-MM and YYYY mean their last day.
    static std::optional<Date> parse(std::string_view text);
    static Date from_unix_time(long long seconds) { return {seconds / 86400}; }

    std::string text() const;
    Date plus_months(int months) const { return {days + months * 1461LL / 48}; }
    double years_after(Date other) const { return static_cast<double>(days - other.days) / 365.25; }

    std::strong_ordering operator<=>(const Date& other) const { return days <=> other.days; }
    bool operator==(const Date&) const = default;
};

/// Both ends are in it.
struct Period {
    Date first;
    Date last;

    Date nearest_to(Date date) const;
    double years_from(Date date) const;
};

}  // namespace tensorup
