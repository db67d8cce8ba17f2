#include "plan/project_search.h"

#include <utility>
#include "messages/search.h"

namespace tensorup {
namespace {

constexpr std::array months_later = {3, 12, 30, 60, 240};
constexpr size_t most_eras = 6;

}  // namespace

Request ProjectSearch::request() const {
    auto request = eras_->request_for(era(), tensorflow_);
    apply_changes(request);
    auto& choice = *request.choice;
    auto& uploads = choice.uploads;
    for (const auto& [package, steps] : date_steps_) {
        if (uploads.all && steps <= months_later.size()) {
            uploads.by_package[package] = uploads.all->plus_months(months_later[steps - 1]);
            choice.ceilings.erase(package);
        }
    }
    for (const auto& [package, shifts] : shifts_) {
        if (!date_steps_.contains(package)) {
            uploads.by_package[package] = uploads.all.value_or(known_->last_day).plus_months(shifts.back());
            choice.ceilings.erase(package);
        }
    }
    for (const auto& named : codebase_->named) {
        if (preferred_.contains(named.name) && uploads.all) {
            uploads.by_package[named.name] = ProjectKnowledge::far_future;
            choice.ceilings.erase(named.name);
        }
    }
    if (!goes_by_dates_) {
        uploads = {};
    }
    if (!goes_by_known_dates_) {
        choice.ceilings.clear();
    }
    return request;
}

void ProjectSearch::apply_changes(Request& request) const {
    auto& project = request.project;
    auto& choice = *request.choice;
    for (const auto& package : added_) {
        project.requirements.push_back({.name = package});
    }
    for (const auto& [package, how] : loosened_) {
        forget_version_of(package, project);
        choice.uploads.by_package.erase(package == "setuptools" || package == "wheel" ? "" : package);
        if (how == Loosened::package) {
            std::erase_if(project.requirements, [&, name = package](const auto& r) { return r.name == name; });
        }
    }
    for (const auto& [package, version] : preferred_) {
        project.constraints.push_back(parse_requirement(join({package, version}, ">=")).value_or(Requirement{package}));
    }
    for (auto& requirement : project.requirements) {
        if (const auto other = known_->headless.find(requirement.name);
            is_headless_ && other != known_->headless.end()) {
            requirement = {.name = other->second};
        }
    }
    for (const auto& python : refused_pythons_) {
        project.python = project.python & Range("!=" + python.text() + ".*");
    }
    choice.wheels_only.insert(choice.wheels_only.end(), wheels_only_.begin(), wheels_only_.end());
    append(project.notes, notes_);
}

std::optional<Text> ProjectSearch::after_refusal(const Refusal& refusal, const Plan& plan) {
    if (refusal.lacks_dates && std::exchange(goes_by_dates_, false)) {
        notes_.push_back(warning(Cause::untested, msg::search::no_dates()));
        return msg::search::without_dates();
    }
    if (const auto& built = refusal.failed_build; !built.empty()) {
        const bool has_location = std::any_of(plan.packages.project.begin(), plan.packages.project.end(),
                                              [&](const std::string& line) { return line.starts_with(built + " @"); });
        if (!has_location && wheels_only_.insert(built).second) {
            return msg::search::wheel_of({.package = built});
        }
        return loosen(built, Loosened::package);
    }
    using Remedy = std::function<std::optional<Text>(const std::string&)>;
    const auto set_aside = [&](Loosened how) { return [this, how](const std::string& p) { return loosen(p, how); }; };
    const Remedy later = [&](const std::string& package) { return move_date_on(package, plan); };
    const Remedy other_python = [&](const std::string& package) { return change_python(package, plan); };
    const Remedy if_expendable = [&](const std::string& package) {
        return eras_->needs().expendable.contains(package) ? loosen(package, Loosened::package) : std::nullopt;
    };
    const Remedy follow = [&](const std::string&) { return follow_tensorflow(*refusal.tensorflow, plan); };
    const Remedy next_era = [&](const std::string&) { return change_era([](const Era&) { return true; }); };
    const Remedy less_new = [&](const std::string& package) { return give_up_preferred(package); };
    const Strings once = {""};
    const Strings last_first(refusal.required.rbegin(), refusal.required.rend());
    // From the change that gives up least to the one that gives up most.
    const std::vector<std::pair<Strings, Remedy>> remedies = {{refusal.tensorflow ? once : Strings(), follow},
                                                              {refusal.not_found, set_aside(Loosened::package)},
                                                              {refusal.unavailable, later},
                                                              {refusal.wrong_python, later},
                                                              {last_first, if_expendable},
                                                              {refusal.wrong_python, other_python},
                                                              {refusal.wrong_platform, later},
                                                              {refusal.wrong_python, set_aside(Loosened::version)},
                                                              {refusal.wrong_platform, set_aside(Loosened::version)},
                                                              {refusal.unavailable, set_aside(Loosened::version)},
                                                              {last_first, set_aside(Loosened::version)},
                                                              {refusal.wrong_python, set_aside(Loosened::package)},
                                                              {refusal.wrong_platform, set_aside(Loosened::package)},
                                                              {refusal.unavailable, set_aside(Loosened::package)},
                                                              {last_first, less_new},
                                                              {refusal.not_found.empty() ? once : Strings(), next_era},
                                                              {last_first, set_aside(Loosened::package)}};
    for (const auto& [packages, remedy] : remedies) {
        for (const auto& package : packages) {
            if (auto words = is_tensorflow(package) ? std::nullopt : remedy(package)) {
                return words;
            }
        }
    }
    return std::nullopt;
}

std::optional<Text> ProjectSearch::follow_tensorflow(const Range& asked, const Plan& plan) {
    if (asked.contains(*plan.tensorflow) || !tensorflow_.overlaps(asked) ||
        eras_->needs().pin_of("tensorflow").value_or(Requirement()).range.exact()) {
        return std::nullopt;
    }
    const auto before = std::exchange(tensorflow_, (tensorflow_ & asked).tightened());
    if (tensorflow_.text() != before.text() && tensorflow_.overlaps(Range::starting_with(era().series))) {
        return msg::search::tensorflow({.range = asked.text()});
    }
    if (change_era([](const Era&) { return true; })) {
        return msg::search::tensorflow({.range = asked.text()});
    }
    tensorflow_ = before;
    return std::nullopt;
}

std::optional<Text> ProjectSearch::move_date_on(const std::string& package, const Plan& plan) {
    const auto& uploads = plan.packages.uploads;
    const auto own = uploads.by_package.find(package);
    if (!uploads.all || (own != uploads.by_package.end() && own->second == ProjectKnowledge::far_future)) {
        return std::nullopt;
    }
    // One step more than there are takes the date back, since it was not the cause.
    auto& steps = date_steps_[package];
    steps = std::min(steps + 1, months_later.size() + 1);
    if (steps > months_later.size()) {
        return std::nullopt;
    }
    const auto day = std::min(uploads.all->plus_months(months_later[steps - 1]), known_->last_day);
    return msg::search::later({.date = day.text(), .package = package});
}

std::optional<Text> ProjectSearch::change_python(const std::string& package, const Plan& plan) {
    const auto asked = request();
    if (asked.existing || !asked.python.is_any() || has(refused_pythons_, plan.python->series())) {
        return std::nullopt;
    }
    refused_pythons_.push_back(plan.python->series());
    era_before_pythons_ = era_before_pythons_.value_or(era_);
    const auto has_other = [&](const Era& some) {
        const auto pythons = eras_->pythons_of(some);
        return std::any_of(pythons.begin(), pythons.end(), [&](const auto& p) { return !has(refused_pythons_, p); });
    };
    const auto is_near = [&](const Era& other) {
        return has_other(other) && other.period.years_from(eras_->ranked()[*era_before_pythons_].period.first) < 2;
    };
    if (has_other(era()) || change_era(is_near)) {
        return msg::search::other_python({.package = package, .python = plan.python->series()});
    }
    // No Python helps, so the first choice is as good as any.
    refused_pythons_.clear();
    era_ = *std::exchange(era_before_pythons_, std::nullopt);
    eras_left_.erase(era_);
    return std::nullopt;
}

std::optional<Text> ProjectSearch::change_era(const std::function<bool(const Era&)>& suits) {
    const auto& ranked = eras_->ranked();
    for (size_t i = 0; i < ranked.size() && eras_left_.size() < most_eras; ++i) {
        if (i != era_ && !eras_left_.contains(i) && ranked[i].fits_as_well_as(era()) &&
            tensorflow_.overlaps(Range::starting_with(ranked[i].series)) && suits(ranked[i])) {
            eras_left_.insert(std::exchange(era_, i));
            date_steps_.clear();
            return msg::search::other_era({.series = ranked[i].series});
        }
    }
    return std::nullopt;
}

std::optional<Text> ProjectSearch::loosen(const std::string& package, Loosened how) {
    const auto& named = codebase_->named;
    if (std::any_of(named.begin(), named.end(), [&](const Requirement& r) { return r.name == package; })) {
        return std::nullopt;
    }
    const auto project = request().project;
    auto lines = project.requirements;
    append(lines, how == Loosened::version ? project.constraints : std::vector<Requirement>());
    const auto line = std::find_if(lines.begin(), lines.end(), [&](const Requirement& r) {
        return r.name == package && (how == Loosened::package || !r.specifier.empty());
    });
    // A hash is there to stop any other file.
    if (line == lines.end() || (!line->hashes.empty() && how == Loosened::version)) {
        return std::nullopt;
    }
    loosened_[package] = how;
    date_steps_.erase(package);
    refused_pythons_.clear();
    const Text text = package + line->specifier;
    const auto what =
        line->origin.file.empty() ? text : msg::search::from({.what = text, .where = origin_words(line->origin)});
    notes_.push_back(warning(Cause::package_conflict, how == Loosened::version
                                                          ? msg::search::other_version({.pin = what})
                                                          : msg::search::left_out({.what = what})));
    return how == Loosened::version ? msg::search::without_pin({.pin = text})
                                    : msg::search::without({.package = package});
}

std::optional<Text> ProjectSearch::give_up_preferred(const std::string& package) {
    if (preferred_.erase(package) == 0) {
        return std::nullopt;
    }
    return msg::search::older({.package = package});
}

}  // namespace tensorup
