#include "jobs/build/checks.h"

#include "bazel/bazelrc.h"
#include "jobs/build/patches.h"
#include "os/system.h"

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
        const auto fix = say("build.native-fix", {{"flags", setup.values.word("cpu_flags")}});
        if (remote || (options.machine && !for_tools)) {
            const auto summary = remote ? say("build.native-remote", {{"option", option}})
                                        : say("build.native-machine", {{"option", option}});
            return {error(cause::compiler_flag, summary).with_fix(fix)};
        }
        if (setup.values.is("msvc")) {
            return {warning(cause::compiler_flag, say("build.native-msvc", {{"option", option}})).with_fix(fix)};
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
    for (const auto& option : setup.target.cpu_features ? in_effect : Strings()) {
        const auto feature = option.starts_with("--host_") ? "" : feature_of_flag(option);
        if (!feature.empty() && !has(*setup.target.cpu_features, feature) && findings.empty()) {
            findings.push_back(error(cause::cpu_isa, say("build.flag-beyond-cpu", {{"option", option}}))
                                   .with_fix(say("build.beyond-cpu-fix"))
                                   .as(options.machine ? Severity::error : Severity::warning));
        }
    }
    const auto& theirs = setup.target.glibc.value;
    const auto& ours = setup.builder.glibc.value;
    if (theirs && theirs < ours) {
        findings.push_back(
            warning(cause::system_library, say("build.older-glibc", {{"theirs", *theirs}, {"ours", *ours}}))
                .with_fix(say("build.older-glibc-fix", {{"theirs", *theirs}})));
    }
    for (const std::string feature : {"avx", "avx2"}) {
        const auto& features = setup.builder.cpu_features;
        if (features && !has(*features, feature) && has(setup.target.cpu_features.value_or(Strings()), feature) &&
            options.is_full()) {
            findings.push_back(warning(cause::cpu_isa, say("build.newer-cpu", {{"feature", upper(feature)}})));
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
        auto finding = in_effect.error();
        finding.cause = finding.summary.id == "fetch.no-config" ? cause::unsupported_option : finding.cause;
        findings.push_back(finding);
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
        append(findings, work_out_changes(setup.checkout, options.patches, recipes, values).findings);
    }
    if (setup.is_here && !options.dry_run) {
        append(findings, run_build_trials(options, setup, bazel_options, catalog, recipes));
    }
    return findings;
}

}  // namespace tensorup
