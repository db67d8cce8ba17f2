// The planner is given a catalog in which the checkout has had its say, and a machine that is half the target (CPU,
// GPUs, driver) and half the builder (tools, Pythons).

#include "jobs/build/checkout.h"
#include "jobs/build/setup.h"
#include "jobs/fetch/bazel_program.h"
#include "jobs/fetch/source.h"
#include "machine/probe_pythons.h"
#include "machine/probe_tools.h"
#include "os/system.h"
#include "plan/fit.h"
#include "python/environment.h"

namespace tensorup {
namespace {

bool describes_builder(const BuildOptions& options) {
    const auto& machine = options.machine;
    if (!machine || !options.only_looks()) {
        return false;
    }
    const auto tools = machine->tools.value_or(std::vector<Tool>());
    const bool by_hand =
        !tools.empty() && std::all_of(tools.begin(), tools.end(), [](const Tool& tool) { return tool.path.empty(); });
    return by_hand || (!machine->os_kind.empty() && machine->os_kind != os_name(host_os()));
}

void keep_only(Machine& machine, const Strings& names, const std::optional<Tool>& tool) {
    auto tools = machine.tools.value_or(std::vector<Tool>());
    std::erase_if(tools, [&](const Tool& other) { return has(names, other.name); });
    append(tools, tool ? std::vector{*tool} : std::vector<Tool>());
    machine.tools = tools;
}

Result<> take_own_bazel(const BuildOptions& options, Machine& builder) {
    if (options.bazel.empty()) {
        return {};
    }
    CachedContents contents{DownloadCache(options.cache)};
    const auto bazel = describe_bazel(options.bazel, contents, true);
    if (!bazel) {
        return fail(is_file(options.bazel) ? cause::build_tool_missing : cause::bad_input,
                    say("fetch.not-bazel", {{"path", to_utf8(options.bazel)}}));
    }
    keep_only(builder, {"bazel"}, Tool{"bazel", bazel->version, to_utf8(bazel->path)});
    return {};
}

Result<> take_own_compiler(const BuildOptions& options, Machine& builder) {
    if (options.compiler.empty()) {
        return {};
    }
    std::optional<Tool> own;
    for (const auto& tool : builder.tools.value_or(std::vector<Tool>())) {
        const bool is_it = has(Strings{"msvc", "clang-cl"}, tool.name) &&
                           path_identity(to_path(tool.path)) == path_identity(options.compiler);
        own = is_it ? tool : own;
    }
    if (!own && host_os() == Os::linux) {
        const auto banner =
            run_probe({{to_utf8(options.compiler), "--version"}, {{"LC_ALL", "C"}}}, std::chrono::seconds(30));
        const auto version = banner.ok() ? version_in_banner(banner.out) : std::nullopt;
        own = version ? std::optional(
                            Tool{contains(banner.out, "clang") ? "clang" : "gcc", version, to_utf8(options.compiler)})
                      : std::nullopt;
    }
    if (!own) {
        return fail(cause::compiler_missing, say("build.not-a-compiler", {{"path", to_utf8(options.compiler)}}));
    }
    // clang-cl works with Visual Studio's headers and linker.
    keep_only(builder, own->name == "clang-cl" ? Strings{"clang-cl"} : Strings{"gcc", "clang", "msvc", "clang-cl"},
              own);
    return {};
}

Result<> take_own_python(const BuildOptions& options, Request& request, Machine& builder) {
    if (!options.environment.empty()) {
        const auto program = Environment::at(options.environment).python();
        const auto python = program ? describe_python(*program) : Python();
        if (!python.version) {
            return fail(cause::python_config, say("verify.no-python", {{"env", to_utf8(options.environment)}}));
        }
        if (!request.python.contains(*python.version)) {
            return fail(cause::python_version, say("install.other-python", {{"env", to_utf8(options.environment)},
                                                                            {"python", *python.version}}));
        }
        request.python = Range::starting_with(python.version->series());
        builder.pythons = {python};
    } else if (const auto named = variable("PYTHON_BIN_PATH"); named && !request.existing) {
        const auto python = describe_python(absolute_path(to_path(*named)));
        builder.pythons =
            python.version && request.python.contains(*python.version) ? std::vector{python} : builder.pythons;
    }
    return {};
}

/// What the checkout, or else the name of the tag, says it is.
Result<std::optional<Version>> version_to_build(const BuildOptions& options, const BuildSetup& setup) {
    const auto& asked = options.request.tensorflow;
    const auto& reference = setup.reference;
    const auto version = !setup.checkout.empty()      ? tensorflow_version_of(setup.checkout)
                         : reference.starts_with('v') ? Version::parse(reference.substr(1))
                                                      : std::nullopt;
    if (!version && !setup.checkout.empty() && options.targets.empty()) {
        return fail(error(cause::bad_input, say("build.not-tensorflow", {{"path", to_utf8(setup.checkout)}}))
                        .with_fix(say("build.not-tensorflow-fix")));
    }
    if (version && !asked.contains(*version) && !asked.contains(version->first(3))) {
        return fail(cause::bad_input, say("build.other-version", {{"version", *version}, {"asked", asked.text()}}));
    }
    return version;
}

bool is_all_lite(const BuildOptions& options) {
    const auto is_lite = [](const std::string& label) { return label.starts_with("//tensorflow/lite"); };
    return !options.is_full() && std::all_of(options.targets.begin(), options.targets.end(), is_lite);
}

void lift_compiler_limits(BuildLimits& limits) {
    limits.compilers = limits.tested = {{"gcc", {}}, {"clang", {}}, {"msvc", {}}};
}

Catalog as_the_checkout_says(Catalog catalog, const std::optional<Version>& version, const BuildOptions& options,
                             const BuildSetup& setup) {
    const auto series = catalog.release_near(version.value_or(catalog.releases.front().series)).series;
    for (auto& release : catalog.releases) {
        auto& limits = release.build;
        if (!version && !setup.checkout.empty()) {
            lift_compiler_limits(limits);
            limits.bazel_accepts = {};
        }
        if (release.series == series && !setup.checkout.empty()) {
            take_bazel_bounds(setup.checkout, limits);
        }
        // TensorFlow Lite's own scripts build with gcc.
        const auto gccs = setup.builder.tool_versions("gcc");
        const auto fits = [&](const Version& gcc) { return limits.compilers["gcc"].contains(gcc.series()); };
        if (is_all_lite(options) && std::any_of(gccs.begin(), gccs.end(), fits)) {
            limits.compilers.erase("clang");
            limits.tested["gcc"] = limits.compilers["gcc"];
        }
    }
    return catalog;
}

void check_own_bazel(const BuildOptions& options, BuildSetup& setup) {
    auto& build = *setup.plan.build;
    const auto own = options.bazel.empty() ? options.bazel_version : setup.builder.tool_versions("bazel").at(0);
    if (!own || build.build_system != "bazel") {
        return;
    }
    std::erase_if(setup.plan.findings, [](const Finding& finding) { return finding.cause == cause::bazel_version; });
    if (!setup.bazel_accepts.contains(*own)) {
        setup.findings.push_back(
            error(cause::bazel_version,
                  say("build.bazel-outside", {{"version", *own}, {"range", setup.bazel_accepts.text()}}))
                .with_fix(say("build.bazel-outside-fix", {{"version", build.bazel.value_or(*own)}})));
    }
    build.bazel = own;
}

/// The user has the last word on a compiler that they name, and the trial compile after them.
void allow_own_compiler(BuildSetup& setup) {
    auto& build = *setup.plan.build;
    for (const std::string name : {"gcc", "clang", "msvc"}) {
        if (const auto versions = setup.builder.tool_versions(name); !build.compiler_version && !versions.empty()) {
            build.compiler = name;
            build.compiler_version = versions.front();
            for (auto& finding : setup.plan.findings) {
                finding = finding.cause == cause::compiler_version && !setup.plan.gpu ? finding.as(Severity::warning)
                                                                                      : finding;
            }
        }
    }
}

void adapt_to_product(const BuildOptions& options, Plan& plan) {
    auto& build = *plan.build;
    if (options.lite && options.request.build_system == "cmake") {
        build.build_system = "cmake";
        build.bazel.reset();
        std::erase_if(plan.findings, [](const Finding& finding) { return finding.cause == cause::bazel_version; });
    }
    // The build gives its own estimate, and the pins are for installing.
    std::erase_if(plan.reasons,
                  [](const Text& reason) { return reason.id == "plan.chose-source-asked" || reason.id == "plan.pin"; });
    if (options.lite) {
        plan.package = "tflite-runtime";
        build.xla = false;
        std::erase_if(plan.reasons, [](const Text& reason) { return reason.id == "plan.cpu-asked"; });
    }
    // A driver is needed to run the result, not to build it.
    for (auto& finding : plan.findings) {
        const bool can_wait = finding.cause.starts_with("driver-") && finding.severity == Severity::error;
        finding = can_wait && !options.verify ? finding.as(Severity::warning)
                  : can_wait                  ? finding.with_fix(say("build.anyway"))
                                              : finding;
    }
}

}  // namespace

Plan plan_for_version(Request request, const std::optional<Version>& version, const Machine& machine,
                      const Catalog& catalog) {
    request.tensorflow = version ? Range::exactly(version->first(3)) : request.tensorflow;
    auto plan = make_plan(request, machine, catalog);
    if (version && plan.route == Route::none) {
        // A release that never had a wheel.
        request.tensorflow = Range::starting_with(version->series());
        plan = make_plan(request, machine, catalog);
    }
    plan.tensorflow = version && plan.tensorflow ? version : plan.tensorflow;
    return plan;
}

Result<> plan_build(const BuildOptions& options, const Machine& here, const Catalog& catalog, BuildSetup& setup) {
    setup.target = options.machine.value_or(here);
    setup.is_here = !describes_builder(options);
    auto& builder = setup.builder = setup.is_here ? here : setup.target;
    if (setup.is_here && !setup.target.os_kind.empty() && setup.target.os_kind != here.os_kind) {
        return fail(cause::bad_input, say("build.other-system", {{"system", setup.target.os_kind}}));
    }
    auto request = options.request;
    request.route = Route::source;
    request.device =
        is_all_lite(options) && request.device == Device::any && !request.cuda ? Device::cpu : request.device;
    request.build_system = options.lite ? "" : request.build_system;
    TRY(take_own_bazel(options, builder));
    TRY(take_own_compiler(options, builder));
    TRY(take_own_python(options, request, builder));
    const auto version = version_to_build(options, setup);
    TRY(version);
    setup.facts.mark("tensorflow", *version || setup.checkout.empty());
    const auto adjusted = as_the_checkout_says(catalog, *version, options, setup);

    auto machine = setup.target;
    machine.os_kind = builder.os_kind;
    machine.tools = builder.tools;
    if (options.machine && request.python.is_any() && !machine.pythons.value_or(std::vector<Python>()).empty()) {
        // The wheel is for a Python of the machine that will run it.
        const auto theirs = plan_for_version(request, *version, machine, adjusted).python;
        request.python = theirs ? Range::starting_with(theirs->series()) : request.python;
    }
    machine.pythons = builder.pythons;
    auto& plan = setup.plan = plan_for_version(request, *version, machine, adjusted);
    if (plan.route == Route::none) {
        return {};
    }
    setup.bazel_accepts = adjusted.release_near(*plan.tensorflow).build.bazel_accepts;
    adapt_to_product(options, plan);
    check_own_bazel(options, setup);
    if (!options.compiler.empty()) {
        allow_own_compiler(setup);
    }
    return {};
}

}  // namespace tensorup
