#include "plan/search.h"
#include "messages/plan.h"

namespace tensorup {
namespace {

/// Takes the possible candidate with the least cost, the first of equals, and notes those before it.
bool pick(const Candidates& candidates, Search& result) {
    const auto rank = [](const Candidate& c) { return std::pair(!c.possible(), c.cost()); };
    const auto best = std::min_element(candidates.begin(), candidates.end(),
                                       [&](const Candidate& a, const Candidate& b) { return rank(a) < rank(b); });
    const bool found = best != candidates.end() && best->possible();
    result.passed_over.insert(result.passed_over.end(), candidates.begin(), found ? best : candidates.end());
    if (found) {
        result.chosen = *best;
    }
    return found;
}

/// Moves out the releases that are too old to choose unasked, unless the request itself rules out all the others.
Candidates remove_legacy(Candidates& candidates, const Version& oldest_unasked) {
    const auto is_modern = [&](const Candidate& c) { return c.version >= oldest_unasked; };
    if (std::none_of(candidates.begin(), candidates.end(),
                     [&](const Candidate& c) { return is_modern(c) && c.mismatches.empty(); })) {
        return {};
    }
    const auto first_legacy = std::stable_partition(candidates.begin(), candidates.end(), is_modern);
    Candidates legacy(first_legacy, candidates.end());
    candidates.erase(first_legacy, candidates.end());
    return legacy;
}

Search search_for(const PlanContext& context, bool gpu, bool may_build) {
    Search result{.gpu = gpu};
    auto prebuilt = prebuilt_candidates(context, gpu);
    const auto legacy = remove_legacy(prebuilt, context.catalog.oldest_unasked);
    if (pick(prebuilt, result) || !may_build) {
        return result;
    }
    auto sources = source_candidates(context, gpu);
    remove_legacy(sources, context.catalog.oldest_unasked);
    if (Search last_resort; !pick(sources, result) && pick(legacy, last_resort)) {
        result.chosen = last_resort.chosen;
    }
    return result;
}

Findings all_objections(const Candidate& candidate) {
    auto findings = candidate.fit.barriers;
    append(findings, candidate.mismatches);
    return findings;
}

Finding about(const Candidate& newest, const Candidate& oldest, Finding finding) {
    const auto versions = span_of(oldest.version, newest.version);
    const auto what = newest.route == Route::wheel   ? msg::plan::wheels_of({.versions = versions})
                      : newest.route == Route::conda ? msg::plan::conda_builds_of({.versions = versions})
                                                     : msg::plan::source_builds_of({.versions = versions});
    finding.summary = msg::plan::objection({.what = what, .why = finding.summary});
    return finding;
}

/// Without those on the Visual C++ runtime, which a plan for the CPU has too.
Findings gpu_findings(const Candidate& candidate) {
    Findings findings;
    std::copy_if(candidate.fit.findings.begin(), candidate.fit.findings.end(), std::back_inserter(findings),
                 [](const Finding& f) { return f.cause != Cause::vc_runtime; });
    return findings;
}

/// Its errors, but for those that a plan for the CPU would have too.
Findings gpu_obstacles(const Candidate& candidate) {
    auto findings = gpu_findings(candidate);
    std::erase_if(findings,
                  [](const Finding& f) { return f.severity != Severity::error || f.cause == Cause::compiler_missing; });
    return findings;
}

/// Whether a working or newer driver is all that its GPU lacks.
bool waits_for_driver(const Candidate& candidate) {
    const auto obstacles = gpu_obstacles(candidate);
    return candidate.possible() && !candidate.fit.unreliable && !obstacles.empty() &&
           std::all_of(obstacles.begin(), obstacles.end(), [](const Finding& f) { return is_driver_fault(f.cause); });
}

std::optional<Finding> why_not_gpu(const Search& attempt) {
    // A driver brings a current release, where an old toolkit would bring only an old one.
    const auto& others = attempt.passed_over;
    const auto with_driver = std::find_if(others.begin(), others.end(), waits_for_driver);
    auto nearest = with_driver != others.end() ? *with_driver : attempt.chosen;
    if (nearest) {
        nearest->fit.findings = gpu_findings(*nearest);
    }
    const auto reasons = nearest ? merged_objections({*nearest}) : conflicts(others);
    auto finding = reasons.empty() ? error(Cause::no_gpu_build, msg::plan::no_gpu_candidate()) : reasons.front();
    finding.summary = msg::plan::gpu_given_up({.why = finding.summary});
    return finding.as(Severity::warning);
}

}  // namespace

Search search(const PlanContext& context) {
    const auto device = context.request.device;
    const bool has_gpu = context.machine.gpus && !context.machine.gpus->empty();
    if (device != Device::any || !has_gpu) {
        return search_for(context, device == Device::gpu, true);
    }
    // Nobody is sent into a build of hours for a GPU that they did not ask for, unless they must build anyway.
    auto on_cpu = search_for(context, false, true);
    const bool builds_anyway = on_cpu.chosen && on_cpu.chosen->route == Route::source;
    auto on_gpu = search_for(context, true, builds_anyway);
    if (const auto& chosen = on_gpu.chosen; chosen && !chosen->fit.unreliable && gpu_obstacles(*chosen).empty()) {
        return on_gpu;
    }
    on_cpu.gpu_given_up = why_not_gpu(on_gpu);
    return on_cpu;
}

Findings conflicts(const Candidates& candidates) {
    if (candidates.empty()) {
        return {};
    }
    // Source can do the most, so what stops it is the real conflict. conda-forge's few builds say the least.
    const auto route = candidates.back().route == Route::source ? Route::source : candidates.front().route;
    Candidates of_route;
    std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(of_route),
                 [&](const Candidate& c) { return c.route == route; });
    for (const auto& shared : all_objections(of_route.back())) {
        const auto has_it = [&](const Candidate& candidate) {
            return has_cause(all_objections(candidate), shared.cause);
        };
        if (std::all_of(of_route.begin(), of_route.end(), has_it)) {
            auto finding = shared;
            const auto versions = span_of(of_route.back().version, of_route.front().version);
            finding.summary =
                msg::plan::objection({.what = msg::plan::releases({.versions = versions}), .why = shared.summary});
            return {finding};
        }
    }
    // A card that is too old would be so on any system.
    auto findings = merged_objections(of_route);
    std::stable_partition(findings.begin(), findings.end(),
                          [](const Finding& f) { return f.cause == Cause::gpu_arch; });
    return findings;
}

Findings merged_objections(const Candidates& candidates) {
    Findings findings;
    for (size_t first = 0, last = 0; first < candidates.size(); first = ++last) {
        const auto objection = candidates[first].objection();
        const auto continues = [&](const Candidate& next) {
            const auto other = next.objection();
            return next.route == candidates[first].route && objection && other && other->summary == objection->summary;
        };
        while (last + 1 < candidates.size() && continues(candidates[last + 1])) {
            ++last;
        }
        if (objection) {
            findings.push_back(about(candidates[first], candidates[last], *objection));
        }
    }
    return findings;
}

}  // namespace tensorup
