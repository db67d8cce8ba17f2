#include "plan/build_limits.h"

namespace tensorup {
namespace {

void apply_bazel_bounds(const BazelBounds& bounds, BuildLimits& limits) {
    const auto& lowest = *bounds.lowest;
    // With no upper bound of its own, the catalog's holds if it can, and else the next version that may break things.
    Range range(">=" + lowest.text());
    if (bounds.highest >= lowest) {
        range = range & Range("<=" + bounds.highest->text());
    } else if (!bounds.pinned && !limits.bazel_accepts.is_any() && limits.bazel_accepts.overlaps(range)) {
        range = range & limits.bazel_accepts;
    } else {
        range = range & Range("<" + lowest.next(lowest.number(0) == 0 ? 2 : 1).text());
    }
    limits.bazel_accepts = range.tightened();
    if (bounds.pinned >= lowest || !range.contains(limits.bazel)) {
        limits.bazel = lowest;
    }
}

}  // namespace

BuildLimits build_limits(const Release& release, const PlanContext& context) {
    auto limits = release.build;
    if (!context.request.build) {
        return limits;
    }
    const auto& build = *context.request.build;
    if (!build.source.is_tensorflow) {
        limits.compilers = limits.tested = {{"gcc", {}}, {"clang", {}}, {"msvc", {}}};
        limits.bazel_accepts = {};
    }
    const auto& catalog = context.catalog;
    const auto& own = catalog.release_near(build.source.version.value_or(catalog.releases.front().series));
    if (release.series == own.series && build.source.bazel.lowest) {
        apply_bazel_bounds(build.source.bazel, limits);
    }
    // TensorFlow Lite's own scripts build with gcc.
    const auto gccs = build.builder.tool_versions("gcc");
    const auto fits = [&](const Version& gcc) { return limits.compilers["gcc"].contains(gcc.series()); };
    if (build.product != BuildRequest::Product::tensorflow && std::any_of(gccs.begin(), gccs.end(), fits)) {
        limits.compilers.erase("clang");
        limits.tested["gcc"] = limits.compilers["gcc"];
    }
    return limits;
}

}  // namespace tensorup
