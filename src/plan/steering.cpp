// How the search goes on after an environment was installed, and the project failed in it.

#include <utility>

#include "messages/search.h"
#include "plan/project_search.h"

namespace tensorup {

std::optional<Text> ProjectSearch::after_fault(const ProjectFault& fault) {
    const auto failure = read_python_failure(fault.output);
    if (auto words = add_package_of(failure.missing_module)) {
        return words;
    }
    if (fault.is_of_tensorflow) {
        const bool was_dated = request().choice->uploads.all && (goes_by_dates_ || goes_by_known_dates_);
        goes_by_dates_ = goes_by_known_dates_ = false;
        return was_dated ? std::optional(msg::search::proven()) : std::nullopt;
    }
    if (failure.lacks_desktop_library) {
        return go_headless();
    }
    const auto& missing = failure.missing_name.empty() ? failure.missing_module : failure.missing_name;
    const auto is_ours = [](std::string_view name) {
        return name.starts_with("tensorflow.") || name.starts_with("keras.");
    };
    // The ranking has weighed the project's own names already.
    if (is_ours(missing) && !is_ours(fault.name)) {
        if (auto words = seek_name(missing)) {
            return words;
        }
    }
    const bool is_unknown_module = !failure.missing_module.empty() && !contains(failure.missing_module, ".");
    for (const auto& module : {missing, fault.name, failure.innermost_package}) {
        const auto package = is_unknown_module && module != failure.innermost_package ? "" : known_->package_of(module);
        const bool is_at_fault = !fault.name.empty() || module == missing || fault.cause != Cause::unknown;
        if (!package.empty() && package != "tensorflow" && package != "keras" && is_at_fault) {
            return shift_date(package);
        }
    }
    const bool is_in_tensorflow = starts_with_any(failure.innermost_package, {"tensorflow", "keras"});
    if (fault.name.empty() && (fault.cause == Cause::api_version || (is_in_tensorflow && failure.is_wrong_call))) {
        const auto day = era().period.first;
        return change_era([&](const Era& other) { return day.years_after(other.period.last) > 1; });
    }
    return std::nullopt;
}

std::optional<Text> ProjectSearch::add_package_of(const std::string& module) {
    const auto package = contains(module, ".") && !module.starts_with("google.") ? "" : known_->package_of(module);
    if (package.empty() || is_tensorflow(package) || eras_->needs().names(package) || loosened_.contains(package) ||
        codebase_->own_modules.contains(module) || !added_.insert(package).second) {
        return std::nullopt;
    }
    return msg::search::adding({.module = module, .package = package});
}

std::optional<Text> ProjectSearch::go_headless() {
    const auto has_other = [&](const auto& pair) { return eras_->needs().names(pair.first); };
    if (std::none_of(known_->headless.begin(), known_->headless.end(), has_other) ||
        std::exchange(is_headless_, true)) {
        return std::nullopt;
    }
    notes_.push_back(note(Cause::system_library, msg::search::headless()));
    return msg::search::without_desktop();
}

std::optional<Text> ProjectSearch::seek_name(const std::string& name) {
    const auto match = known_->names.find(name);
    if (!match) {
        return std::nullopt;
    }
    const VersionedUse use{.name = name, .releases = match->releases};
    if (use.is_in(era().api) || !change_era([&](const Era& other) { return use.is_in(other.api); })) {
        return std::nullopt;
    }
    return msg::search::for_name({.name = use.shown(), .series = era().series});
}

std::optional<Text> ProjectSearch::shift_date(const std::string& package) {
    if (!shifted_now_.insert(package).second) {
        return std::nullopt;
    }
    if (eras_->needs().pin_of(package).value_or(Requirement()).range.exact() && !loosened_.contains(package)) {
        return loosen(package, Loosened::version);
    }
    // Most names that are missing were removed, unless the era is older than the project.
    const auto day = request().choice->uploads.all;
    const bool is_behind = day && eras_->project_day().years_after(*day) > 0.5 && codebase_->has_history;
    const std::array months = {is_behind ? 18 : -18, is_behind ? -18 : (day ? 18 : -42)};
    if (!goes_by_dates_ || shifts_[package].size() == months.size()) {
        return std::nullopt;
    }
    auto& shifts = shifts_[package];
    shifts.push_back(months[shifts.size()]);
    date_steps_.erase(package);
    return msg::search::other_date(
        {.date = day.value_or(known_->last_day).plus_months(shifts.back()).text(), .package = package});
}

}  // namespace tensorup
