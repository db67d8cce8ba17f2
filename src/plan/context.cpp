#include "plan/context.h"

#include "compat/gpus.h"
#include "python/marker.h"
#include "python/wheel_name.h"

namespace tensorup {
namespace {

void follow_project(PlanContext& context) {
    auto& request = context.request;
    Strings names;
    for (const auto& requirement : request.project.requirements) {
        if (!context.is_live_tensorflow(requirement)) {
            continue;
        }
        names.push_back(requirement.name);
        if (request.wheel.empty() && request.tensorflow.is_any() && parse_wheel_name(requirement.location)) {
            request.wheel = requirement.location;
        }
    }
    const bool cpu_only = !names.empty() && names == Strings(names.size(), "tensorflow-cpu");
    if (cpu_only && request.device == Device::any) {
        request.device = Device::cpu;
    }
    // Other packages depend on the name `tensorflow`, and would bring it in on top of `tensorflow-cpu`.
    const bool has_others =
        request.choice ? request.choice->needs_plain_package : !request.project.requirements.empty();
    context.plain_package =
        !cpu_only && (has_others || (request.existing && request.existing->tensorflows.contains("tensorflow")));
}

}  // namespace

std::string_view route_name(Route route) {
    constexpr std::string_view names[] = {"wheel", "conda", "source", "none"};
    return names[static_cast<size_t>(route)];
}

PlanContext::PlanContext(Request asked, Machine computer, const Catalog& knowledge)
    : request(std::move(asked)),
      machine(with_known_capabilities(std::move(computer), knowledge)),
      catalog(knowledge),
      os(machine.os_kind == os_name(Os::windows) ? Os::windows : Os::linux) {
    if (request.cuda && request.device == Device::any) {
        request.device = Device::gpu;
    }
    follow_project(*this);
    if (!request.route && (!request.wheel.empty() || !request.build_system.empty())) {
        request.route = request.wheel.empty() ? Route::source : Route::wheel;
    }
    Versions pythons;
    for (const auto& wheel : catalog.wheels) {
        for (const auto& python : wheel.pythons) {
            if (!has(pythons, python)) {
                pythons.push_back(python);
            }
        }
    }
    Strings seen;
    for (const auto& python : pythons) {
        if (const auto range = wanted_under(python); !has(seen, range.text())) {
            seen.push_back(range.text());
            wanted.push_back(range);
        }
    }
}

Range PlanContext::wanted_under(const Version& python) const {
    if (!request.tensorflow.is_any() || !request.wheel.empty()) {
        return request.tensorflow;
    }
    Range range;
    for (const auto* list : {&request.project.requirements, &request.project.constraints}) {
        for (const auto& requirement : *list) {
            if (is_tensorflow(requirement.name) && applies(requirement, python)) {
                range = range & requirement.range;
            }
        }
    }
    return range;
}

bool PlanContext::is_live_tensorflow(const Requirement& requirement) const {
    return is_tensorflow(requirement.name) && (applies(requirement, catalog.wheels.front().pythons.back()) ||
                                               applies(requirement, catalog.wheels.back().pythons.back()));
}

bool PlanContext::is_pinned() const {
    return std::any_of(wanted.begin(), wanted.end(), [](const Range& range) { return !range.is_any(); });
}

bool PlanContext::wants(const Version& tensorflow) const {
    // A Python that the project's markers leave without any pin does not open the way to every release.
    return !is_pinned() || std::any_of(wanted.begin(), wanted.end(), [&](const Range& range) {
        return !range.is_any() && range.contains(tensorflow);
    });
}

bool PlanContext::applies(const Requirement& requirement, const Version& python) const {
    return marker_holds(requirement.marker, os, python).value_or(false);
}

}  // namespace tensorup
