// From an era to what the planner is asked, and the reasons that the plan gives for it.

#include "compat/check.h"
#include "messages/era.h"
#include "plan/eras.h"
#include "plan/known_versions.h"
#include "plan/python_choice.h"

namespace tensorup {
namespace {

// Packages take this long to have wheels for a new Python.
constexpr int months_until_wheels = 6;
// With a history, a project may really have stayed this long on a TensorFlow that was no longer the newest.
constexpr int months_behind = 24;

void narrow_if_possible(Versions& pythons, const std::function<bool(const Version&)>& keeps) {
    if (std::any_of(pythons.begin(), pythons.end(), keeps)) {
        std::erase_if(pythons, std::not_fn(keeps));
    }
}

Finding pin_set_aside(const Requirement& pin, const Text& instead) {
    return warning(Cause::package_conflict,
                   msg::era::pin_set_aside(
                       {.instead = instead, .pin = pin.name + pin.specifier, .where = origin_words(pin.origin)}));
}

bool is_other_build(const Requirement& requirement) {
    return is_tensorflow(requirement.name) &&
           (!is_official_tensorflow(requirement.name) || !requirement.location.empty());
}

}  // namespace

Versions Eras::wheel_pythons(const Version& series) const {
    std::set<Version> pythons;
    for (const auto& wheel : catalog_.wheels) {
        if (wheel.os == os_ && wheel.version.series() == series) {
            pythons.insert(wheel.pythons.begin(), wheel.pythons.end());
        }
    }
    std::erase_if(pythons, [](const Version& python) { return python > Version("3") && !uv_supports(python); });
    return {pythons.begin(), pythons.end()};
}

Versions Eras::pythons_of(const Era& era) const {
    auto pythons = wheel_pythons(era.series);
    const auto narrow_to = [&](const Range& range) {
        narrow_if_possible(pythons,
                           [&](const Version& python) { return range.overlaps(Range::starting_with(python)); });
    };
    narrow_to(needs_.python);
    narrow_if_possible(pythons, uv_supports);
    narrow_to(needs_.project.python);
    if (const auto day = day_for(era); day && !pythons.empty()) {
        const auto newest = known_.newest_on("python", {}, day->plus_months(-months_until_wheels));
        const auto limit = std::max(newest.value_or(pythons[0]), pythons[0]);
        std::erase_if(pythons, [&](const Version& python) { return python > limit; });
    }
    return pythons;
}

std::optional<Date> Eras::day_for(const Era& era) const {
    if (as_of_) {
        return as_of_;
    }
    const bool is_chosen = tensorflow_pin_ || date_.named || !request_.tensorflow.is_any();
    const auto last = era.period.last.plus_months(codebase_.has_history && is_chosen ? months_behind : 0);
    if (request_.newest || (date_.is_current && last >= known_.last_day)) {
        return std::nullopt;
    }
    auto day = Period{era.period.first, last}.nearest_to(date_.day);
    // A patch may be years younger than its series.
    const auto pinned = tensorflow_pin_ ? known_.period_of("tensorflow", tensorflow_pin_->range) : std::nullopt;
    if (pinned && tensorflow_pin_->range.overlaps(Range::starting_with(era.series))) {
        day = std::max(day, pinned->first);
    }
    return day;
}

Range Eras::patches_of(const Era& era, const Range& tensorflow) const {
    auto patches = Range::starting_with(era.series) & request_.tensorflow;
    const auto exists = [&](const Range& range) {
        return std::any_of(catalog_.wheels.begin(), catalog_.wheels.end(),
                           [&](const Wheel& wheel) { return wheel.os == os_ && range.contains(wheel.version); });
    };
    if (!exists(patches)) {
        return request_.tensorflow.is_any() && tensorflow_pin_ ? tensorflow_pin_->range : request_.tensorflow;
    }
    std::vector<Range> wishes = {tensorflow, tensorflow_pin_.value_or(Requirement()).range};
    // conda-forge has other patches.
    const bool takes_wheel = request_.route.value_or(Route::wheel) == Route::wheel &&
                             !check_cpu(catalog_.release_near(era.series).cpu_requires, machine_);
    if (const auto day = day_for(era); day && takes_wheel) {
        const auto allowed = exists(patches & wishes[0] & wishes[1]) ? patches & wishes[0] & wishes[1] : patches;
        const auto newest = known_.newest_on("tensorflow", allowed, *day);
        const auto first = known_.period_of("tensorflow", allowed).value_or(Period()).first;
        if (const auto patch = newest ? newest : known_.newest_on("tensorflow", allowed, first)) {
            wishes.emplace_back("<=" + patch->text());
        }
    }
    for (const auto& wish : wishes) {
        patches = exists(patches & wish) && (takes_wheel || !wish.exact()) ? patches & wish : patches;
    }
    return patches;
}

void Eras::settle_keras(const Era& era, Request& request) const {
    auto& project = request.project;
    const Range own = era.series >= known_.keras_3 ? Range(">=3") : Range::starting_with(era.series);
    const bool keeps_pin = keras_pin_ && keras_pin_->range.overlaps(era.keras.value_or(own));
    if (keras_pin_ && !keeps_pin) {
        forget_version_of("keras", project);
        const auto instead = era.keras ? era.keras->lowest()->series() : *own.lowest();
        project.notes.push_back(pin_set_aside(*keras_pin_, "Keras " + instead.text()));
    }
    if (era.keras) {
        const auto allowed = keeps_pin ? *era.keras & keras_pin_->range : *era.keras;
        const auto first = known_.period_of("keras", allowed).value_or(Period()).first;
        const auto version =
            known_.newest_on("keras", allowed, std::max(first, day_for(era).value_or(known_.last_day)));
        const auto range = version ? Range::exactly(*version) : allowed;
        project.requirements.push_back({.name = "keras", .specifier = range.text(), .range = range});
        // Keras saves models with it, and has not always asked for it.
        project.requirements.push_back({.name = "h5py", .specifier = "<3", .range = Range("<3")});
    } else if (needs_.imports_keras && era.series < known_.own_keras) {
        project.requirements.push_back({.name = "keras"});
    }
    if (era.series >= known_.keras_3 && (era.legacy_keras || needs_.legacy_keras) && !needs_.names("tf-keras")) {
        project.requirements.push_back({.name = "tf-keras"});
    }
    request.choice->legacy_keras = era.legacy_keras;
}

void Eras::settle_companions(const Era& era, Request& request) const {
    auto& project = request.project;
    for (const auto& companion : catalog_.companions) {
        const auto fitting = companion.versions_for(era.series);
        const auto pin = needs_.pin_of(companion.name);
        const bool is_named = std::any_of(project.requirements.begin(), project.requirements.end(),
                                          [&](const Requirement& r) { return r.name == companion.name; });
        // tensorflow-hub brings tf-keras.
        if (fitting.lowest() && !fitting.is_any() && (!pin || pin->range.overlaps(fitting)) &&
            (is_named || companion.same)) {
            project.constraints.push_back({.name = companion.name, .specifier = fitting.text(), .range = fitting});
        }
        for (const auto& text : is_named ? companion.also : Strings()) {
            const auto also = parse_requirement(text).value_or(Requirement());
            if (needs_.pin_of(also.name).value_or(also).range.overlaps(also.range)) {
                project.requirements.push_back(also);
            }
        }
    }
}

void Eras::settle_dates(const Era& era, Request& request) const {
    auto& choice = *request.choice;
    const auto day = day_for(era);
    if (!day) {
        return;
    }
    choice.uploads.all = day;
    auto& by_package = choice.uploads.by_package;
    for (const char* tool : {"setuptools", "wheel"}) {
        by_package[tool] = std::max(*day, known_.build_tools);
    }
    // A wheel may be uploaded long after its version came out.
    const auto& release = catalog_.release_near(era.series);
    for (const auto& name : Strings{"tensorflow", "tensorflow-intel", release.cpu_package, release.gpu_package}) {
        by_package[name] = ProjectKnowledge::far_future;
    }
    for (const auto* list : {&request.project.requirements, &request.project.constraints}) {
        for (const auto& requirement : *list) {
            if (requirement.range.exact()) {
                by_package[requirement.name] = ProjectKnowledge::far_future;
            }
        }
    }
    for (const auto& [package, dates] : known_.dates) {
        const auto version = known_.newest_on(package, {}, *day);
        if (version && !by_package.contains(package) && package != "python") {
            choice.ceilings[package] = version->text();
        }
    }
}

void Eras::explain(const Era& era, Request& request) const {
    auto& reasons = request.choice->reasons = date_.reasons;
    const auto says = [&](const Requirement& pin) {
        if (!pin.origin.file.empty()) {
            reasons.push_back(msg::era::asks({.pin = pin.name + pin.specifier, .where = origin_words(pin.origin)}));
        }
    };
    for (const auto& companion : catalog_.companions) {
        if (const auto pin = needs_.pin_of(companion.name); pin && !tensorflow_pin_ && needs_.names(companion.name)) {
            says(*pin);
        }
    }
    if (keras_pin_ && !tensorflow_pin_) {
        says(*keras_pin_);
    }
    if (tensorflow_pin_) {
        says(*tensorflow_pin_);
    }
    const auto newest = known_.names.position("tensorflow", Version("1000"));
    const ApiVersion current{newest, known_.names.position("keras", Version("1000")), newest};
    const auto deciding = votes_->against(by_date_->api, era.api);
    const auto use = deciding || is_held_to(era.series) ? deciding : votes_->against(current, era.api);
    if (use) {
        reasons.push_back(msg::era::uses({.name = use->shown(),
                                          .releases = use->releases_words(known_.names),
                                          .where = origin_words(use->origin())}));
    }
    const auto pythons = wheel_pythons(era.series);
    const auto is_ruled_out = [&](const Version& python) {
        return uv_supports(python) && !needs_.python.contains(python);
    };
    if (needs_.python_origin && std::any_of(pythons.begin(), pythons.end(), is_ruled_out)) {
        reasons.push_back(
            msg::era::python({.range = needs_.python.text(), .where = origin_words(*needs_.python_origin)}));
    }
    if (era.uses_gpu && era.series != by_date_->series && !deciding) {
        reasons.push_back(msg::era::for_gpu({.series = era.series}));
    }
    const auto day = day_for(era);
    reasons.push_back(day ? msg::era::chosen({.date = day->text(), .series = era.series})
                          : msg::era::chosen_current({.series = era.series}));
    if (era.legacy_keras) {
        reasons.push_back(msg::era::legacy_keras());
    }
    append(reasons, needs_.reasons);
    for (const auto& [need, name] : needs_.of_names) {
        const auto of_the_day = known_.newest_on(need.name, {}, day.value_or(known_.last_day));
        if (need.specifier.empty() || (of_the_day && !need.range.contains(*of_the_day))) {
            reasons.push_back(
                msg::era::name_needs({.name = name, .need = need.text(), .where = origin_words(need.origin)}));
        }
    }
}

Request Eras::request_for(const Era& era, const Range& tensorflow) const {
    auto request = request_;
    auto& project = request.project = needs_.project;
    request.choice = ProjectChoice{.package_folder = codebase_.package_folder};
    // The planner refuses a nightly or a fork, and takes a wheel that the project names.
    const bool has_own_build = std::any_of(project.requirements.begin(), project.requirements.end(), is_other_build);
    if (request.wheel.empty() && (!has_own_build || !request.tensorflow.is_any())) {
        request.tensorflow = patches_of(era, tensorflow);
    }
    if (tensorflow_pin_ && !tensorflow_pin_->range.overlaps(Range::starting_with(era.series))) {
        project.notes.push_back(pin_set_aside(*tensorflow_pin_, "TensorFlow " + era.series.text()));
        // Those were frozen beside the other TensorFlow.
        for (const auto& [name, version] :
             proven_versions({tensorflow_pin_->range.lowest().value_or(era.series), os_}, catalog_).versions) {
            if (name.starts_with("tensor") || name.starts_with("keras-") || name == "gast") {
                forget_version_of(name, project);
            }
        }
    }
    if (const auto pythons = pythons_of(era); !pythons.empty()) {
        project.python = Range(">=" + pythons.front().text() + ",<" + pythons.back().next(2).text());
    }
    settle_keras(era, request);
    settle_companions(era, request);
    settle_dates(era, request);
    auto& choice = *request.choice;
    choice.wheels_only.assign(known_.compiled.begin(), known_.compiled.end());
    choice.wheels_only.insert(choice.wheels_only.end(), needs_.expendable.begin(), needs_.expendable.end());
    // The project has said itself what to compile.
    if (!project.option_lines.empty()) {
        choice.wheels_only.clear();
    }
    choice.needs_plain_package =
        std::any_of(project.requirements.begin(), project.requirements.end(), [&](const auto& r) {
            return !known_.known_packages.contains(r.name) || contains(r.name, "tensor") || r.name.starts_with("tf");
        });
    explain(era, request);
    return request;
}

}  // namespace tensorup
