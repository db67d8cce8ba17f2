#include "base/date.h"

#include <chrono>

#include "base/strings.h"

namespace tensorup {

std::optional<Date> Date::parse(std::string_view text) {
    constexpr std::string_view form = "0000-00-00";
    if (text.size() != 4 && text.size() != 7 && text.size() != form.size()) {
        return std::nullopt;
    }
    for (size_t i = 0; i < text.size(); ++i) {
        const bool is_digit = text[i] >= '0' && text[i] <= '9';
        if (form[i] == '-' ? text[i] != '-' : !is_digit) {
            return std::nullopt;
        }
    }
    const auto number = [&](size_t at, size_t size) { return static_cast<int>(*parse_integer(text.substr(at, size))); };
    const auto month = std::chrono::year(number(0, 4)) / (text.size() > 4 ? number(5, 2) : 12);
    const auto day = text.size() > 7 ? month / number(8, 2) : std::chrono::year_month_day(month / std::chrono::last);
    if (!day.ok()) {
        return std::nullopt;
    }
    return Date{std::chrono::sys_days(day).time_since_epoch().count()};
}

std::string Date::text() const {
    const std::chrono::year_month_day day{std::chrono::sys_days(std::chrono::days(days))};
    const auto two_digits = [](unsigned number) { return std::to_string(100 + number).substr(1); };
    return std::to_string(static_cast<int>(day.year())) + "-" + two_digits(static_cast<unsigned>(day.month())) + "-" +
           two_digits(static_cast<unsigned>(day.day()));
}

Date Period::nearest_to(Date date) const {
    return std::max(first, std::min(date, last));
}

double Period::years_from(Date date) const {
    return std::abs(date.years_after(nearest_to(date)));
}

}  // namespace tensorup
