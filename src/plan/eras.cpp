#include "plan/eras.h"

#include "messages/era.h"
#include "messages/install.h"
#include "plan/search.h"

namespace tensorup {
namespace {

// Each is in the units of Era::misfit, and so says how much of the code has to fail before it gives way.
constexpr double cost_of_breaking_pin = 0.35;
constexpr double cost_of_breaking_bots_pin = 0.02;
constexpr double cost_of_companion = 0.5;
constexpr double cost_of_python = 0.5;
constexpr double cost_of_python_in_manifest = 0.2;
constexpr double cost_of_other_pin = 0.3;
constexpr double cost_of_source_build = 1;
constexpr double cost_of_legacy_keras = 0.005;
constexpr double cost_of_year_with_history = 0.03;
constexpr double cost_of_year = 0.01;

constexpr double too_bad_to_try = 0.75;
constexpr double oldest_keras_in_years = 3;

/// The first version that has the names of a listed one.
Version first_like(const Versions& listed, size_t at) {
    return at > 0 && listed[at - 1].series() != listed[at].series() ? listed[at].series() : listed[at];
}

bool is_better(const Era& a, const Era& b) {
    return a.misfit + a.distance < b.misfit + b.distance - 1e-9;
}

}  // namespace

Eras::Eras(const Request& request, const std::optional<Date>& as_of, const Codebase& codebase, const Machine& machine,
           const Catalog& catalog, const ProjectKnowledge& known)
    : request_(request),
      as_of_(as_of),
      codebase_(codebase),
      machine_(machine),
      catalog_(catalog),
      known_(known),
      os_(machine.os_kind == os_name(Os::windows) ? Os::windows : Os::linux),
      needs_(needs_of(codebase, os_, known)),
      date_(date_project(codebase, needs_, known)),
      tensorflow_pin_(needs_.pin_of("tensorflow")),
      keras_pin_(needs_.pin_of("keras")) {
    if (as_of || request.newest) {
        date_ = {as_of.value_or(known.last_day), request.newest};
    }
    auto eras = all_eras();
    std::vector<ApiVersion> offered;
    offered.reserve(eras.size());
    for (const auto& era : eras) {
        offered.push_back(era.api);
    }
    votes_.emplace(codebase, known.names, offered);
    for (auto& era : eras) {
        weigh(era);
    }
    by_date_ = *std::min_element(eras.begin(), eras.end(), is_better);
    for (auto& era : eras) {
        era.misfit += votes_->misfit(era.api);
    }
    rank(std::move(eras));
}

std::vector<Era> Eras::all_eras() const {
    auto wanted = request_.tensorflow;
    for (const auto& named : codebase_.named) {
        wanted = is_tensorflow(named.name) ? wanted & named.range : wanted;
    }
    std::vector<Era> eras;
    for (const auto& release : catalog_.releases) {
        if (wanted.overlaps(Range::starting_with(release.series))) {
            add_eras_of(release.series, eras);
        }
    }
    const auto is_too_new = [&](const Era& era) { return as_of_ && era.period.first > *as_of_; };
    if (!std::all_of(eras.begin(), eras.end(), is_too_new)) {
        std::erase_if(eras, is_too_new);
    }
    if (eras.empty()) {
        // The planner will say what is wrong with that version, or plan it as its neighbour.
        add_eras_of(wanted.lowest().value_or(Version("0")).series(), eras);
    }
    return eras;
}

void Eras::add_eras_of(const Version& series, std::vector<Era>& eras) const {
    const auto& names = known_.names;
    const Period unlisted{known_.last_day, ProjectKnowledge::far_future};
    Era era{series, known_.period_of("tensorflow", Range::starting_with(series)).value_or(unlisted)};
    era.api.tensorflow = era.api.tf_keras = names.position("tensorflow", series);
    const auto keras_3 = known_.newest_on("keras", {}, era.period.last).value_or(series);
    era.api.keras = names.position("keras", series >= known_.keras_3 ? keras_3 : series);
    const auto count = eras.size();
    const auto& versions = names.versions("keras");
    for (size_t i = versions.size(); series < known_.own_keras && (needs_.imports_keras || keras_pin_) && i-- > 1;) {
        const Range keras(">=" + first_like(versions, i - 1).text() + ",<" + first_like(versions, i).text());
        if (goes_with(series, keras)) {
            eras.push_back(era);
            eras.back().keras = keras;
            eras.back().api.keras = i - 1;
        }
    }
    if (eras.size() == count) {
        eras.push_back(era);
    }
    if (series >= known_.keras_3) {
        era.legacy_keras = true;
        era.api.tf_keras = names.position("tensorflow", known_.keras_3) - 1;
        era.misfit = cost_of_legacy_keras;
        eras.push_back(era);
    }
}

bool Eras::goes_with(const Version& series, const Range& keras) const {
    const auto period = known_.period_of("keras", keras);
    const auto own = known_.period_of("tensorflow", Range::starting_with(series));
    if (!period || !own || keras.lowest() >= known_.own_keras) {
        return false;
    }
    // Where the project pins both, they worked together for its author.
    const bool are_pinned = keras_pin_ && keras_pin_->range.exact() && keras_pin_->range.overlaps(keras) &&
                            tensorflow_pin_ && tensorflow_pin_->range.exact();
    for (const auto& rule : catalog_.pin_rules) {
        const bool applies = rule.when == "pinned-keras" || (rule.when == "standalone-keras" && !are_pinned);
        const auto bound = parse_requirement(rule.pins.at(0)).value_or(Requirement());
        if (applies && rule.tensorflow.contains(series) && bound.name == "keras" && !bound.range.overlaps(keras)) {
            return false;
        }
    }
    return are_pinned || own->first.years_after(period->last) < oldest_keras_in_years;
}

void Eras::weigh(Era& era) const {
    const auto series = Range::starting_with(era.series);
    auto day = date_.day;
    const auto judge_pin = [&](const std::optional<Requirement>& pin, const std::string& package,
                               const Range& offered) {
        const auto period = pin ? known_.period_of(package, pin->range) : std::nullopt;
        if (pin && !pin->range.overlaps(offered)) {
            const bool is_by_bot = period && codebase_.is_older_than(period->first);
            era.misfit += is_by_bot ? cost_of_breaking_bots_pin : cost_of_breaking_pin;
        } else if (period && !as_of_) {
            day = period->nearest_to(day);
        }
    };
    const Range own_keras = era.series >= known_.keras_3 ? Range(">=3") : series;
    judge_pin(keras_pin_, "keras", era.keras.value_or(own_keras));
    judge_pin(tensorflow_pin_, "tensorflow", series);
    era.misfit += companion_misfit(era.series) + python_misfit(era.series);
    auto years = era.period.years_from(day);
    if (era.keras) {
        years += known_.period_of("keras", *era.keras)->years_from(day) / 2;
    }
    // A version that the project names is as good as one of its own day, if the code fits it.
    if (date_.named) {
        years = era.period.years_from(date_.named->nearest_to(day)) == 0 ? years / 100 : years + 0.1;
    }
    era.distance = years * (codebase_.has_history || as_of_ ? cost_of_year_with_history : cost_of_year);
}

/// Then the project's other pins do not count against it: its author had them together.
bool Eras::is_held_to(const Version& series) const {
    const auto range = tensorflow_pin_.value_or(Requirement()).range;
    return range.overlaps(Range::starting_with(series)) && !range.overlaps(Range("<" + series.text())) &&
           !range.overlaps(Range(">=" + series.next(2).text()));
}

double Eras::companion_misfit(const Version& series) const {
    double misfit = 0;
    for (const auto& companion : catalog_.companions) {
        const auto asked = needs_.pin_of(companion.name).value_or(Requirement()).range;
        const auto available = os_ == Os::windows ? asked & companion.windows : asked;
        const bool is_too_early = !companion.fits.empty() && series < companion.fits.begin()->first &&
                                  !asked.overlaps(Range("<=" + companion.fits.begin()->second.lowest()->text()));
        if (needs_.names(companion.name) && !needs_.expendable.contains(companion.name) &&
            (is_too_early || !available.overlaps(companion.versions_for(series)))) {
            misfit += is_held_to(series) && companion.versions_for(series).lowest() ? 0 : cost_of_companion;
        }
    }
    return misfit;
}

double Eras::python_misfit(const Version& series) const {
    const auto pythons = wheel_pythons(series);
    const auto has_one = [&](const Range& range) {
        return std::any_of(pythons.begin(), pythons.end(),
                           [&](const Version& python) { return range.overlaps(Range::starting_with(python)); });
    };
    return (has_one(needs_.python) ? 0 : cost_of_python) +
           (has_one(needs_.project.python) ? 0 : cost_of_python_in_manifest);
}

bool Eras::try_with_planner(Era& era) const {
    const auto found = search(PlanContext(request_for(era), machine_, catalog_));
    if (!found.chosen) {
        return false;
    }
    era.uses_gpu = found.gpu && !has_error(found.chosen->fit.findings) && !found.chosen->fit.unreliable;
    era.misfit += found.chosen->route == Route::source && !request_.route ? cost_of_source_build : 0;

    if (has_cause(found.chosen->fit.findings, Cause::package_conflict) && !is_held_to(era.series)) {
        era.misfit += cost_of_other_pin;
    }
    return true;
}

void Eras::rank(std::vector<Era> eras) {
    std::stable_sort(eras.begin(), eras.end(), is_better);
    Versions seen;
    for (auto era : eras) {
        if (!has(seen, era.series) && (ranked_.empty() || era.misfit < ranked_[0].misfit + too_bad_to_try)) {
            seen.push_back(era.series);
            if (try_with_planner(era)) {
                ranked_.push_back(era);
            }
        }
    }
    std::stable_sort(ranked_.begin(), ranked_.end(), is_better);
    const auto& best = eras.front();
    const auto pythons = pythons_of(best);
    if (const auto& existing = request_.existing; existing && !pythons.empty() && existing->python.version) {
        const auto python = existing->python.version->series();
        const bool fits_less = ranked_.empty() || ranked_[0].misfit >= best.misfit + cost_of_other_pin;
        if ((fits_less && !has(wheel_pythons(best.series), python)) ||
            (pythons.back() < Version("3")) != (python < Version("3"))) {
            wrong_environment_ =
                error(Cause::python_version,
                      msg::era::wrong_environment({.needed = pythons.back(), .python = python, .series = best.series}))
                    .with_fix(msg::install::other_folder());
        }
    }
    if (ranked_.empty()) {
        ranked_ = {best};
    }
    const auto limit = ranked_[0].misfit + 2 * cost_of_legacy_keras;
    std::stable_partition(ranked_.begin(), ranked_.end(),
                          [&](const Era& e) { return e.uses_gpu && e.misfit <= limit; });
}

}  // namespace tensorup
