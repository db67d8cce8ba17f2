#include "plan/alternatives.h"
#include "plan/packages.h"
#include "plan/python_choice.h"

namespace tensorup {
namespace {

// Rough sizes of what the catalog does not list, from installs of the newest release.
constexpr long long dependency_megabytes = 70;
constexpr long long python_megabytes = 35;
constexpr long long jupyter_megabytes = 15;

/// Why the catalog has nothing to say about this machine, if that is so.
std::optional<Finding> out_of_scope(const Machine& machine) {
    if (!machine.os_kind.empty() && machine.os_kind != os_name(Os::linux) && machine.os_kind != os_name(Os::windows)) {
        return error(cause::unsupported_option, say("plan.other-system", {{"system", machine.os_kind}}));
    }
    if (!machine.arch.empty() && machine.arch != "x86_64") {
        return error(cause::python_arch, say("plan.other-architecture", {{"arch", machine.arch}}));
    }
    if (machine.os_kind == os_name(Os::linux) && machine.glibc.is_absent()) {
        return error(cause::system_library, say("plan.no-glibc"));
    }
    return std::nullopt;
}

/// A nightly, another maker's build or a fork is not the release of the same number. Only --tf or --wheel replaces it.
std::optional<Finding> other_tensorflow(const Situation& situation) {
    const auto& request = situation.request;
    if (!request.tensorflow.is_any() || !request.wheel.empty()) {
        return std::nullopt;
    }
    for (const auto& requirement : request.project.requirements) {
        if (situation.is_live_tensorflow(requirement) &&
            (!is_official_tensorflow(requirement.name) || !requirement.location.empty())) {
            return error(cause::unsupported_option, say("plan.other-tensorflow", {{"package", requirement.text()}}))
                .with_fix(say("plan.other-tensorflow-fix"));
        }
    }
    return std::nullopt;
}

void note_assumptions(const Situation& situation, Plan& plan) {
    const auto& machine = situation.machine;
    if (machine.os_kind.empty()) {
        plan.findings.push_back(warning(cause::untested, say("plan.system-unknown")));
    }
    if (!machine.cpu_features) {
        plan.findings.push_back(warning(cause::untested, say("plan.cpu-unknown")));
    }
    if (situation.os == Os::linux && !machine.glibc.known) {
        plan.findings.push_back(note(cause::untested, say("plan.glibc-unknown")));
    }
    if (!machine.gpus && situation.request.device == Device::any) {
        plan.findings.push_back(note(cause::untested, say("plan.gpus-unknown")));
    }
    append(plan.findings, situation.request.project.notes);
}

void explain_device(const Situation& situation, const Search& result, Plan& plan) {
    const auto& gpus = situation.machine.gpus;
    const auto device = situation.request.device;
    if (result.gpu_given_up) {
        plan.findings.push_back(*result.gpu_given_up);
        plan.reasons.push_back(say("plan.gpu-unusable"));
    } else if (device == Device::any && result.gpu) {
        const auto name = leading_gpu(situation.machine).value_or(gpus->front()).name;
        plan.reasons.push_back(say("plan.gpu-present", {{"gpu", name.empty() ? "GPU" : name}}));
    } else if (device == Device::any && gpus) {
        plan.reasons.push_back(say("plan.no-gpu"));
    } else if (device == Device::cpu && gpus && !gpus->empty()) {
        plan.reasons.push_back(say("plan.cpu-asked"));
    }
}

void explain_request(const Situation& situation, Plan& plan) {
    const auto& request = situation.request;
    const auto range = plan.python ? situation.wanted_under(*plan.python) : situation.wanted.front();
    if (!request.project.file.empty() && request.tensorflow.is_any() && request.wheel.empty()) {
        plan.reasons.push_back(
            range.is_any() ? say("plan.project-open", {{"file", request.project.file}})
                           : say("plan.project-pins", {{"file", request.project.file}, {"range", range.text()}}));
    }
}

void explain_choice(const Situation& situation, const Search& result, Plan& plan) {
    const auto& chosen = *result.chosen;
    for (const auto& objection : merged_objections(result.passed_over)) {
        plan.reasons.push_back(say("plan.sentence", {{"clause", objection.summary}}));
        plan.findings.push_back(note(objection.cause, objection.summary));
    }
    if (!situation.request.wheel.empty()) {
        plan.reasons.push_back(say("plan.chose-own-wheel", {{"version", chosen.version}}));
    } else if (chosen.route == Route::wheel) {
        plan.reasons.push_back(say("plan.chose-wheel", {{"version", chosen.version}}));
    } else if (chosen.route == Route::conda) {
        plan.reasons.push_back(say("plan.chose-conda", {{"version", chosen.version}}));
    } else if (situation.request.route) {
        plan.reasons.push_back(say("plan.chose-source-asked", {{"version", chosen.version}}));
    } else {
        plan.reasons.push_back(say("plan.chose-source", {{"version", chosen.version}}));
    }
}

void explain_cuda(const Candidate& chosen, Plan& plan) {
    if (chosen.runtime || chosen.route == Route::conda) {
        plan.reasons.push_back(say("plan.cuda-supplied", {{"cuda", *chosen.cuda}, {"cudnn", *chosen.cudnn}}));
    } else if (chosen.build) {
        plan.reasons.push_back(
            say("plan.cuda-built", {{"cuda", *chosen.cuda},
                                    {"cudnn", *chosen.cudnn},
                                    {"capabilities", join(spellings(chosen.build->capabilities), ", ")}}));
    } else {
        plan.reasons.push_back(say("plan.cuda-of-machine", {{"cuda", *chosen.cuda}, {"cudnn", *chosen.cudnn}}));
    }
}

long long download_estimate(const Candidate& chosen, const Plan& plan) {
    // A conda build's size is that of its whole environment. A source build's is known only from its checkout.
    if (chosen.route != Route::wheel) {
        return chosen.megabytes;
    }
    return chosen.megabytes + dependency_megabytes + (plan.supplies_python ? python_megabytes : 0) +
           (plan.packages.jupyter ? jupyter_megabytes : 0);
}

void fill_plan(const Situation& situation, const Search& result, Plan& plan) {
    const auto& chosen = *result.chosen;
    plan.route = chosen.route;
    plan.tensorflow = chosen.version;
    plan.package = chosen.package;
    plan.python = chosen.python.version;
    plan.python_path = chosen.python.path;
    plan.supplies_python = chosen.python.supplied;
    plan.python_from_conda = chosen.python.from_conda;
    plan.gpu = result.gpu;
    plan.cuda = chosen.cuda;
    plan.cudnn = chosen.cudnn;
    plan.build = chosen.build;
    append(plan.findings, chosen.fit.findings);

    explain_request(situation, plan);
    explain_device(situation, result, plan);
    explain_choice(situation, result, plan);
    explain_python(chosen, situation, plan);
    if (chosen.cuda) {
        explain_cuda(chosen, plan);
    }
    gather_packages(chosen, situation, plan);
    plan.download_megabytes = download_estimate(chosen, plan);
    note_assumptions(situation, plan);
}

/// For a request that names nothing the catalog has.
Finding no_such_release(const Situation& situation, bool gpu) {
    const auto& range = situation.wanted.front();
    const auto& wheels = situation.catalog.wheels;
    if (!range.lowest()) {
        return error(cause::package_conflict, say("plan.contradictory-range", {{"range", range.text()}}));
    }
    const bool exists =
        std::any_of(wheels.begin(), wheels.end(), [&](const Wheel& w) { return situation.wants(w.version); });
    if (!exists && situation.allows(Route::wheel)) {
        return error(cause::no_release,
                     say("plan.no-such-release",
                         {{"range", range.text()}, {"known", span_of(wheels.back().version, wheels.front().version)}}));
    }
    return error(cause::no_release,
                 say("plan.nothing-on-route",
                     {{"route", std::string(route_name(situation.request.route.value_or(Route::wheel)))},
                      {"device", gpu ? say("plan.on-gpu") : say("plan.on-cpu")}}));
}

void refuse(const Situation& situation, const Search& result, Plan& plan) {
    plan.findings = conflicts(result.passed_over);
    if (plan.findings.empty()) {
        plan.findings.push_back(no_such_release(situation, result.gpu));
    }
    explain_request(situation, plan);
    for (const auto& conflict : plan.findings) {
        plan.reasons.push_back(say("plan.sentence", {{"clause", conflict.summary}}));
    }
    append(plan.findings.front().fix, plan.alternatives);
}

}  // namespace

Plan make_plan(const Request& request, const Machine& machine, const Catalog& catalog) {
    const Situation situation(request, machine, catalog);
    Plan plan{.os = situation.os};
    const auto beyond_catalog = out_of_scope(machine);
    if (const auto finding = beyond_catalog ? beyond_catalog : other_tensorflow(situation)) {
        plan.reasons = {say("plan.sentence", {{"clause", finding->summary}})};
        plan.findings = {*finding};
        return plan;
    }
    const auto result = search(situation);
    const auto& chosen = result.chosen;
    if (!chosen || (chosen->route == Route::source ? !situation.request.route : has_error(chosen->fit.findings))) {
        plan.alternatives = smallest_changes(request, situation, result);
    }
    append(plan.alternatives, other_ways(request, situation, result));
    if (result.chosen) {
        fill_plan(situation, result, plan);
    } else {
        refuse(situation, result, plan);
    }
    sort_by_severity(plan.findings);
    return plan;
}

}  // namespace tensorup
