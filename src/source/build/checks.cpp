#include "source/build/checks.h"

#include "bazel/bazelrc.h"
#include "compat/check.h"
#include "messages/build.h"
#include "os/system.h"
#include "source/build/patches.h"

namespace tensorup {
namespace {

/// The options that Bazel will act on, from wherever they come; for CMake, the user's.
Result<Strings> options_in_effect(const BuildOptions& options, const BuildSetup& setup) {
    if (!setup.values.is("by_bazel") || setup.checkout.empty()) {
        return options.extra;
    }
    auto files = options.rc_files;
    if (const auto own = home_folder() / ".bazelrc"; setup.is_here && is_file(own)) {
        files.insert(files.begin(), own);
    }
    auto flags = options.extra;
    // configure defines these, and has yet to run.
    std::erase_if(flags, [](const std::string& flag) { return flag == "--config=opt" || flag == "--config=xla"; });
    auto settings = read_bazelrc(setup.checkout, files, flags, setup.plan.os, ".tf_configure.bazelrc");
    TRY(settings);
    if (!settings->undefined_configs.empty()) {
        return fail(Cause::unsupported_option, no_such_config(*settings, setup.checkout));
    }
    append(settings->options, options.extra);
    return settings->options;
}

Findings check_native_flags(const BuildOptions& options, const BuildSetup& setup, const Strings& in_effect) {
    const bool remote = !options.remote_cache.empty() || !options.remote_executor.empty() ||
                        std::any_of(in_effect.begin(), in_effect.end(), [](const std::string& option) {
                            const auto name = option.substr(0, option.find('='));
                            return has(Strings{"--remote_cache", "--remote_executor", "--remote_http_cache"}, name) &&
                                   !option.ends_with('=');
                        });
    for (const auto& option : in_effect) {
        const bool for_tools = option.starts_with("--host_");
        if (!contains(option, "-march=native") && !contains(option, "-mcpu=native")) {
            continue;
        }
        const auto fix = msg::build::native_fix({.flags = setup.values.word("cpu_flags")});
        if (remote || (options.machine && !for_tools)) {
            const auto summary =
                remote ? msg::build::native_remote({.option = option}) : msg::build::native_machine({.option = option});
            return {error(Cause::compiler_flag, summary).with_fix(fix)};
        }
        if (setup.values.is("msvc")) {
            return {warning(Cause::compiler_flag, msg::build::native_msvc({.option = option})).with_fix(fix)};
        }
    }
    return {};
}

Findings check_recipe_limits(const BuildValues& values, const Recipes& recipes) {
    Findings findings;
    for (const auto& limit : recipes.limits) {
        if (values.hold(limit.when)) {
            const auto finding = error(limit.cause, values.sentence(limit.message)).as(limit.severity);
            findings.push_back(limit.fix.empty() ? finding : finding.with_fix(values.sentence(limit.fix)));
        }
    }
    return findings;
}

/// What the machine that runs the result has against this builder.
Findings check_target(const BuildOptions& options, const BuildSetup& setup, const Strings& in_effect) {
    Findings findings;
    for (const auto& option : in_effect) {
        const auto feature = option.starts_with("--host_") ? "" : feature_of_flag(option);
        if (!feature.empty() && check_cpu({feature}, setup.target) && findings.empty()) {
            findings.push_back(error(Cause::cpu_isa, msg::build::flag_beyond_cpu({.option = option}))
                                   .with_fix(msg::build::beyond_cpu_fix())
                                   .as(options.machine ? Severity::error : Severity::warning));
        }
    }
    const auto& theirs = setup.target.glibc.value;
    const auto& ours = setup.builder.glibc.value;
    if (theirs && check_glibc(ours, setup.target)) {
        findings.push_back(warning(Cause::system_library, msg::build::older_glibc({.ours = *ours, .theirs = *theirs}))
                               .with_fix(msg::build::older_glibc_fix({.theirs = *theirs})));
    }
    for (const std::string feature : {"avx", "avx2"}) {
        if (check_cpu({feature}, setup.builder) && cpu_has(setup.target, feature) && options.is_full()) {
            findings.push_back(warning(Cause::cpu_isa, msg::build::newer_cpu({.feature = upper(feature)})));
            break;
        }
    }
    return findings;
}

}  // namespace

Findings check_build(const BuildOptions& options, const BuildSetup& setup, const Catalog& catalog,
                     const Recipes& recipes) {
    auto findings = setup.findings;
    const auto in_effect = options_in_effect(options, setup);
    if (!in_effect) {
        findings.push_back(in_effect.error());
    }
    const auto bazel_options = in_effect.value_or(options.extra);
    auto values = setup.values;
    values.set_list("options", bazel_options);
    append(findings, check_recipe_limits(values, recipes));
    const auto native = check_native_flags(options, setup, bazel_options);
    append(findings, native);
    append(findings, check_build_tools(options, setup));
    append(findings, check_build_resources(options, setup));
    append(findings, check_target(options, setup, bazel_options));
    // While a build has the checkout, its files are not the user's.
    if (!setup.checkout.empty() && !CheckoutBackup::is_open(setup.checkout)) {
        append(findings, resolve_changes(setup.checkout, options.patches, recipes, values).findings);
    }
    if (setup.is_here && !options.dry_run) {
        append(findings, try_build_tools(options, setup, bazel_options, catalog, recipes));
    }
    return findings;
}

}  // namespace tensorup
