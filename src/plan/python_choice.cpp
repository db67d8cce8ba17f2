#include "plan/python_choice.h"

#include "plan/packages.h"

namespace tensorup {
namespace {

std::vector<Python> installed_pythons(const Situation& situation) {
    std::vector<Python> pythons;
    const auto& existing = situation.request.existing;
    for (const auto& python :
         existing ? std::vector{existing->python} : situation.machine.pythons.value_or(std::vector<Python>())) {
        if (python.version) {
            pythons.push_back(python);
        }
    }
    return pythons;
}

bool is_usable(const Python& python) {
    return python.bits.value_or(64) == 64 && python.variant.empty();
}

/// Of two in one series, the one that is less likely to be deleted from under the new environment. The Store's comes
/// last: Windows sends what it writes under AppData to another folder.
bool is_preferred(const Python& a, const Python& b) {
    const auto rank = [](const Python& p) {
        return std::tuple(p.version->series(), p.origin != "store", p.origin != "venv" && p.origin != "conda",
                          *p.version);
    };
    return rank(a) > rank(b);
}

Range asked_python(const Situation& situation) {
    const auto& request = situation.request;
    return request.python.is_any() ? request.project.python : request.python;
}

/// "3.5 to 3.7", with Python 2 told apart.
Text supported_words(const Versions& pythons) {
    if (pythons.size() > 1 && pythons.front().number(0) == 2) {
        return say("plan.python-2-and", {{"two", pythons.front()}, {"three", span_of(pythons[1], pythons.back())}});
    }
    return span_of(pythons.front(), pythons.back());
}

Finding python_mismatch(const Candidate& candidate, const Situation& situation) {
    const auto asked = asked_python(situation);
    const auto& existing = situation.request.existing;
    const auto only = asked.lowest();
    const bool one_series = only && !asked.overlaps(Range(">=" + only->next(2).text()));
    const Text python = existing ? Text(existing->python.version.value_or(Version()).series())
                                 : (one_series ? Text(only->series()) : Text(asked.text()));
    if (!existing && asked.is_any()) {
        return error(cause::python_version, say("plan.python-marker"));
    }
    return error(cause::python_version,
                 existing ? say("plan.python-of-environment", {{"python", python}})
                          : (candidate.route == Route::source ? say("plan.python-unbuildable", {{"python", python}})
                                                              : say("plan.python-unsupported", {{"python", python}})));
}

/// The Pythons that start on this Windows: 3.9 dropped Windows 7 and 8, and 3.12 dropped 8.1.
Range pythons_for_system(const Situation& situation) {
    const auto windows = situation.os == Os::windows ? Version::parse(situation.machine.os_version) : std::nullopt;
    if (!windows || *windows >= Version("10")) {
        return {};
    }
    return Range(windows->starts_with(Version("6.3")) || windows->starts_with(Version("8.1")) ? "<3.12" : "<3.9");
}

/// Leaves out the Pythons for which the project's pinned packages have no wheel; says so if that would be all.
void narrow_to_project(Versions& series, Candidate& candidate, const Situation& situation) {
    const auto pin_without_wheel = [&](const Version& python) -> std::optional<std::string> {
        for (const auto& first : situation.catalog.first_wheels) {
            const auto step = python.number(0) == 3 ? python.number(1) - first.from_python.number(1) : -1;
            const auto range = project_range(first.package, python, situation);
            if (step >= 0 &&
                !range.overlaps(Range(
                    ">=" + first.versions[std::min(static_cast<size_t>(step), first.versions.size() - 1)].text()))) {
                return first.package + range.text();
            }
        }
        return std::nullopt;
    };
    const auto oldest_obstacle = pin_without_wheel(series.front());
    if (oldest_obstacle) {
        candidate.fit.findings.push_back(
            warning(cause::package_conflict, say("plan.pin-needs-older-python", {{"pin", *oldest_obstacle}})));
    } else {
        std::erase_if(series, [&](const Version& python) { return pin_without_wheel(python).has_value(); });
    }
}

}  // namespace

bool uv_supports(const Version& python) {
    return python >= Version("3.6");
}

void choose_python(Candidate& candidate, const Situation& situation, const Range& untested) {
    const auto& request = situation.request;
    const auto asked = asked_python(situation);
    const auto excluded = [&](const Version& python) {
        if (!situation.wanted_under(python).contains(candidate.version) && request.wheel.empty()) {
            return true;
        }
        const auto& existing = request.existing;
        return existing ? !is_usable(existing->python) || !existing->python.version ||
                              !existing->python.version->starts_with(python)
                        : !asked.overlaps(Range::starting_with(python));
    };
    auto series = candidate.pythons;
    std::erase_if(series, excluded);
    const auto named = request.existing ? request.existing->python.version : (asked & untested).lowest();
    if (series.empty() && named && untested.contains(*named) && !excluded(named->series())) {
        series = {named->series()};
        candidate.fit.findings.push_back(warning(
            cause::untested,
            say("plan.python-untested", {{"python", series[0]}, {"supported", supported_words(candidate.pythons)}})));
    }
    if (series.empty()) {
        candidate.mismatches.push_back(python_mismatch(candidate, situation));
        return;
    }
    const auto starts = pythons_for_system(situation);
    if (!request.existing &&
        std::erase_if(series, [&](const Version& python) { return !starts.contains(python); }) > 0 && series.empty()) {
        candidate.fit.barriers.push_back(error(
            cause::python_version,
            say("plan.python-needs-windows", {{"windows", situation.machine.os_version}, {"range", starts.text()}})));
        return;
    }
    if (!request.project.file.empty()) {
        narrow_to_project(series, candidate, situation);
    }

    std::optional<Python> best;
    const auto& vc_runtime = situation.catalog.release_near(candidate.version).vc_runtime;
    for (const auto& python : installed_pythons(situation)) {
        const bool fits =
            request.existing || (is_usable(python) && !python.version->is_prerelease() &&
                                 python.vc_runtime.value_or(vc_runtime) >= vc_runtime &&
                                 has(series, python.version->series()) && asked.contains(*python.version));
        if (fits && (!best || is_preferred(python, *best))) {
            best = python;
        }
    }
    const auto chosen = best ? best->version->series() : series.back();
    // A conda environment brings its own Python, and so does one too old to make a venv with.
    const bool own_python =
        candidate.route == Route::conda || !uv_supports(chosen) || !conda_packages(situation).empty();
    if (best && (request.existing || !own_python)) {
        candidate.python = {*best->version, best->path, false, best->origin == "conda", best->vc_runtime};
    } else {
        candidate.python = {asked.exact().value_or(chosen)};
    }
}

void explain_python(const Candidate& candidate, const Situation& situation, Plan& plan) {
    const auto supported = supported_words(candidate.pythons);
    const auto& [version, path, supplied, from_conda, vc_runtime] = candidate.python;
    if (!has(candidate.pythons, version.series())) {
        plan.reasons.push_back(say("plan.python-asked", {{"python", version}}));
    } else if (!supplied) {
        const Text which = path.empty() ? Text(version) : say("plan.python-at", {{"python", version}, {"path", path}});
        plan.reasons.push_back(situation.request.existing
                                   ? say("plan.python-existing", {{"supported", supported}, {"python", version}})
                                   : say("plan.python-installed", {{"supported", supported}, {"python", which}}));
    } else {
        plan.reasons.push_back(say("plan.python-supplied", {{"supported", supported}, {"python", version}}));
    }

    // What `python` starts comes first on a machine's list, and is what the user would have tried.
    const auto installed = installed_pythons(situation);
    Versions other_versions;
    for (size_t i = 0; i < (supplied ? installed.size() : std::min<size_t>(installed.size(), 1)); ++i) {
        const auto& python = installed[i];
        if (python.bits.value_or(64) != 64) {
            plan.findings.push_back(note(cause::python_arch, say("plan.python-32-bit", {{"python", *python.version}})));
        } else if (!python.variant.empty()) {
            plan.findings.push_back(
                note(cause::python_version,
                     say("plan.python-variant", {{"python", *python.version}, {"variant", python.variant}})));
        } else if (!has(candidate.pythons, python.version->series()) &&
                   !python.version->starts_with(version.series()) && !has(other_versions, python.version->series())) {
            other_versions.push_back(python.version->series());
        }
    }
    std::sort(other_versions.begin(), other_versions.end());
    if (!other_versions.empty()) {
        plan.findings.push_back(note(
            cause::python_version, say("plan.python-passed-over", {{"installed", join(spellings(other_versions), ", ")},
                                                                   {"tensorflow", candidate.version},
                                                                   {"python", version.series()}})));
    }
}

}  // namespace tensorup
