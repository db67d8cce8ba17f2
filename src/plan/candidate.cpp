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

void require_installed_cuda(Candidate& candidate, std::string_view cuda_cause, const Machine& machine) {
    const auto cuda = *candidate.cuda;
    const auto cudnn = *candidate.cudnn;
    auto& findings = candidate.fit.findings;
    if (!machine.tools) {
        findings.push_back(warning(cause::untested, say("plan.cuda-unknown", {{"cuda", cuda}, {"cudnn", cudnn}})));
        return;
    }
    const auto toolkits = machine.tool_versions("cuda");
    if (std::none_of(toolkits.begin(), toolkits.end(), [&](const Version& v) { return v.starts_with(cuda); })) {
        findings.push_back(error(cuda_cause, say("plan.cuda-not-installed", {{"cuda", cuda}}))
                               .with_fix(say("plan.get-cuda", {{"cuda", cuda}})));
    }
    const auto installed = machine.tool_versions("cudnn");
    const bool same_minor = candidate.version < Version("1.8");
    const auto fitting = std::find_if(installed.begin(), installed.end(), [&](const Version& v) {
        return v.starts_with(cudnn.first(same_minor ? 2 : 1)) && v >= cudnn;
    });
    if (fitting != installed.end()) {
        candidate.cudnn = fitting->series();
        return;
    }
    auto finding = error(cause::cudnn_missing, say("plan.cudnn-not-installed", {{"cudnn", cudnn}}));
    if (!installed.empty()) {
        const auto wanted = same_minor ? Text(cudnn) : say("plan.cudnn-or-later", {{"cudnn", cudnn}});
        finding =
            error(cause::cudnn_version, say("plan.cudnn-other", {{"cudnn", wanted}, {"installed", installed.front()}}));
    }
    findings.push_back(finding.with_fix(say("plan.get-cudnn", {{"cudnn", cudnn}, {"cuda", cuda}})));
}

}  // namespace tensorup
