#include "jobs/build/provisions.h"

#include "jobs/build/checkout.h"
#include "jobs/build/setup.h"
#include "jobs/fetch/bazel_program.h"

namespace tensorup {

Result<std::optional<Provisions>> provisions_for(const fs::path& checkout, Machine machine,
                                                 const std::optional<Version>& python, const Catalog& catalog) {
    const auto version = tensorflow_version_of(checkout);
    Request request{.python = python ? Range::starting_with(python->series()) : Range(),
                    .device = Device::cpu,
                    .route = Route::source};
    const auto plan = version ? plan_for_version(request, version, machine, catalog) : Plan();
    if (!version || !plan.python) {
        return std::nullopt;
    }
    Provisions provisions{plan.python->series()};
    if (plan.supplies_python && machine.pythons) {
        provisions.findings = {
            warning(cause::python_version, say("fetch.no-python-there", {{"python", provisions.python}}))
                .with_fix(say("fetch.no-python-there-fix", {{"python", provisions.python}}))};
    }

    const auto recipes = Recipes::load(catalog.recipe_files);
    TRY(recipes);
    for (const char* product : {"full", "lite"}) {
        BuildValues facts;
        mark_features(checkout, *version, *recipes, facts);
        facts.set("tf", version->text());
        for (const auto& name : Strings{"tensorflow", "by_bazel", product, std::string(os_name(plan.os))}) {
            facts.mark(name, true);
        }
        const auto needs = facts.with(*recipes);
        append(provisions.packages, needs.list("packages"));
        append(provisions.bare_packages, needs.list("bare_packages"));
    }

    // That the official wheel does not run on this CPU may be the very reason for the build.
    machine.cpu_features.reset();
    request.route = Route::wheel;
    request.python = Range::starting_with(provisions.python);
    const auto official = plan_for_version(request, version, machine, catalog).packages;
    provisions.official = official.pip;
    provisions.optional = official.optional;
    provisions.constraints = ceiling_lines(official.ceilings);
    for (const auto& known : official.known_breaks) {
        provisions.constraints.push_back(known.bound);
    }
    return provisions;
}

}  // namespace tensorup
