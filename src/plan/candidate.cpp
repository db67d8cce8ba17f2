#include "plan/candidate.h"

namespace tensorup {
namespace {

int burden_of(const Finding& finding) {
    if (finding.severity != Severity::error) {
        return finding.severity == Severity::warning && finding.cause == cause::package_conflict ? 1 : 0;
    }
    // Libraries can be unpacked anywhere; a driver or a compiler takes an administrator.
    return finding.cause.starts_with("cud") ? 2 : 3;
}

}  // namespace

int Candidate::burden() const {
    int worst = 0;
    for (const auto& finding : fit.findings) {
        worst = std::max(worst, burden_of(finding));
    }
    return fit.unreliable ? worst + 4 : worst;
}

std::pair<int, size_t> Candidate::cost() const {
    return {burden(), std::count_if(fit.findings.begin(), fit.findings.end(),
                                    [](const Finding& f) { return f.severity == Severity::error; })};
}

std::optional<Finding> Candidate::objection() const {
    if (!possible()) {
        return fit.barriers.empty() ? mismatches.front() : fit.barriers.front();
    }
    const auto weight = [&](const Finding& f) {
        return fit.unreliable && f.cause == cause::gpu_arch ? 4 : burden_of(f);
    };
    const auto worst = std::max_element(fit.findings.begin(), fit.findings.end(),
                                        [&](const Finding& a, const Finding& b) { return weight(a) < weight(b); });
    return burden() > 0 ? std::optional(*worst) : std::nullopt;
}

void keep_better(std::optional<Candidate>& best, const Candidate& option) {
    const auto rank = [](const Candidate& c) {
        return std::tuple(c.mismatches.size(), !c.fit.barriers.empty(), c.cost(), c.fit.unused_gpus);
    };
    if (!best || rank(option) < rank(*best)) {
        best = option;
    }
}

std::optional<Unlisted> unlisted_release(const Situation& situation) {
    const auto& wheels = situation.catalog.wheels;
    if (std::any_of(wheels.begin(), wheels.end(), [&](const Wheel& wheel) { return situation.wants(wheel.version); })) {
        return std::nullopt;
    }
    const auto& range = situation.wanted.front();
    const auto version = range.lowest();
    if (!version) {
        return std::nullopt;
    }
    const auto newest_patch = std::find_if(
        wheels.begin(), wheels.end(), [&](const Wheel& wheel) { return wheel.version.series() == version->series(); });
    // Only the last three series still get patches. A source build can take a tag that never had wheels.
    const auto& releases = situation.catalog.releases;
    const bool maintained = *version >= releases[std::min<size_t>(2, releases.size() - 1)].series;
    const bool may_exist = newest_patch == wheels.end()
                               ? *version > wheels.front().version
                               : (maintained && *version > newest_patch->version) || version->is_prerelease() ||
                                     situation.request.route == Route::source;
    return may_exist ? std::optional(Unlisted{*version, range.text()}) : std::nullopt;
}

Finding unlisted_warning(const Version& version, const Version& neighbour) {
    return warning(cause::untested, say("plan.unlisted", {{"version", version}, {"neighbour", neighbour}}));
}

}  // namespace tensorup
