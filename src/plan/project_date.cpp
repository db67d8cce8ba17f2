#include "plan/project_date.h"

#include "messages/era.h"

namespace tensorup {
namespace {

constexpr int months_of_being_current = 12;

struct NamedPeriod {
    Period period;
    const Hint* hint = nullptr;
};

/// People go on using a version after the next has come out.
std::optional<Period> period_of_hint(const Hint& hint, const ProjectKnowledge& known) {
    auto versions = hint.versions;
    if (const auto exact = versions.exact(); exact && hint.package != "keras") {
        versions = Range::starting_with(exact->series());
    }
    auto period = known.period_of(hint.package, versions);
    if (period && hint.package == "python") {
        period->last = period->last.plus_months(versions.contains(Version("2.7")) ? 60 : 24);
    } else if (period && hint.source == Hint::Source::saved_model) {
        period->last = period->last.plus_months(18);
    }
    return period;
}

/// Of the most trusted source and the package that tells most, the hint that is nearest to the last change.
std::optional<NamedPeriod> period_of_hints(const Codebase& codebase, Date changed, const ProjectKnowledge& known) {
    const auto rank = [](const Hint& h) { return std::tuple(h.package == "python", h.source, h.package == "keras"); };
    std::optional<NamedPeriod> best;
    for (const auto& hint : codebase.hints) {
        const auto period = period_of_hint(hint, known);
        // A history outranks a README that was never brought up to date, and weights that came from elsewhere.
        const bool is_weak = hint.package == "python" || hint.source == Hint::Source::saved_model ||
                             (period && hint.source == Hint::Source::readme && period->years_from(changed) > 2);
        if (!period || (codebase.has_history && is_weak) || (best && rank(hint) > rank(*best->hint))) {
            continue;
        }
        if (!best || rank(hint) < rank(*best->hint) || period->years_from(changed) < best->period.years_from(changed)) {
            best = {*period, &hint};
        }
    }
    return best;
}

/// Without a history, the pins and the old names tell how much older than its files the code is.
void go_back_to_pins(const ProjectNeeds& needs, const ProjectKnowledge& known, ProjectDate& date) {
    std::optional<std::pair<Date, Requirement>> newest;
    for (const auto& [package, dates] : known.dates) {
        const auto pin = needs.pin_of(package);
        const auto period = pin && pin->range.exact() ? known.period_of(package, pin->range) : std::nullopt;
        if (period && package != "tensorflow" && (!newest || period->first > newest->first)) {
            newest = {period->first, *pin};
        }
    }
    if (newest && newest->first.plus_months(9) < date.day) {
        date.day = newest->first.plus_months(9);
        date.reasons.push_back(msg::era::newest_pin({.date = newest->first.text(),
                                                     .pin = newest->second.name + newest->second.specifier,
                                                     .where = origin_words(newest->second.origin)}));
    }
    for (const auto& [need, name] : needs.of_names) {
        date.day = std::min(date.day, known.period_of(need.name, need.range).value_or(Period{.last = date.day}).last);
    }
}

}  // namespace

ProjectDate date_project(const Codebase& codebase, const ProjectNeeds& needs, const ProjectKnowledge& known) {
    ProjectDate date{std::min(codebase.changed.value_or(known.last_day), known.last_day)};
    const auto is_recent = [&] { return date.day.plus_months(months_of_being_current) >= known.last_day; };
    // Files that were just copied say nothing.
    if (codebase.changed && (codebase.has_history || !is_recent())) {
        const Text day = codebase.changed->text();
        date.reasons.push_back(codebase.has_history ? msg::era::history({.date = day})
                                                    : msg::era::no_history({.date = day}));
    }
    const auto named = period_of_hints(codebase, date.day, known);
    if (!codebase.has_history && (!named || named->hint->package == "python")) {
        go_back_to_pins(needs, known, date);
    }
    if (named && (named->hint->package != "python" || named->period.years_from(date.day) > 0)) {
        const auto& hint = *named->hint;
        if (codebase.has_history) {
            date.named = named->period;
        } else {
            date.day = named->period.nearest_to(date.day);
        }
        const auto version = replace_all(replace_all(hint.versions.text(), "==", ""), ".*", "");
        date.reasons.push_back(
            msg::era::hint({.package = hint.package, .version = version, .where = origin_words(hint.origin)}));
    }
    date.is_current = is_recent() && (!named || named->period.last >= known.last_day);
    date.day = date.is_current ? known.last_day : date.day;
    return date;
}

}  // namespace tensorup
