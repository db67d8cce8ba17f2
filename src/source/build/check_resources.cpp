#include "messages/build.h"
#include "os/entries.h"
#include "os/system.h"
#include "source/build/checks.h"

namespace tensorup {
namespace {

// cl.exe stops at 260 characters whatever Windows allows, and Bazel's paths below its output base run to over 200.
constexpr size_t long_output_base = 55;
constexpr size_t hopeless_output_base = 120;
constexpr long long megabytes_for_bazel = 1000;

Findings check_memory(const BuildOptions& options, const BuildSetup& setup) {
    const auto& memory = setup.builder.memory_mb;
    const auto each = setup.values.number("job_mb");
    const auto jobs = setup.values.number("jobs");
    if (!memory || !options.remote_executor.empty() || *memory >= jobs * each + megabytes_for_bazel) {
        return {};
    }
    const auto summary = msg::build::little_memory({.each = each, .jobs = jobs, .memory = *memory});
    return {
        warning(Cause::out_of_memory, summary).with_fix(jobs > 1 ? msg::build::jobs_fix() : msg::build::swap_fix())};
}

Findings check_disk(const BuildSetup& setup) {
    const auto work = setup.path("work");
    const auto free = setup.is_here ? free_megabytes(work) : setup.builder.disk_free_mb;
    const auto needed = setup.values.number("disk_mb");
    if (!free || *free >= needed) {
        return {};
    }
    // A build that was begun has some of it already.
    const auto summary = msg::build::little_disk({.free = *free, .needed = needed, .path = setup.values.word("root")});
    return {error(Cause::disk_full, summary)
                .with_fix(msg::build::other_disk_fix())
                .as(setup.is_here && is_folder(work / "o") ? Severity::warning : Severity::error)};
}

Findings check_path_forms(const BuildSetup& setup) {
    Findings findings;
    const auto& values = setup.values;
    const bool windows = values.is("windows");
    const auto fix = msg::build::other_work_fix({.example = windows ? R"(C:\tb)" : "/var/tmp/tb"});
    if (const auto root = values.word("root"); !is_plain_path(root, setup.plan.os)) {
        findings.push_back(error(Cause::path_characters, msg::build::odd_path({.path = root})).with_fix(fix));
    } else if (const auto checkout = values.word("checkout"); !is_plain_path(checkout, setup.plan.os)) {
        findings.push_back(error(Cause::path_characters, msg::build::odd_path({.path = checkout}))
                               .with_fix(msg::build::move_checkout_fix())
                               .as(windows ? Severity::error : Severity::warning));
    }
    if (const auto python = values.word("python");
        !values.is("own_environment") && !is_plain_path(python, setup.plan.os)) {
        findings.push_back(warning(Cause::path_characters, msg::build::odd_path({.path = python}))
                               .with_fix(msg::build::own_environment_fix()));
    }
    if (const auto length = values.word("work").size() + 2; windows && length > long_output_base) {
        findings.push_back(error(Cause::long_path, msg::build::long_path({.length = length}))
                               .with_fix(fix)
                               .as(length > hopeless_output_base ? Severity::error : Severity::warning));
    }
    return findings;
}

/// By making something there, since the permission bits do not tell on a network or a read-only disk.
Result<> can_write_in(fs::path folder, bool with_links) {
    while (!path_exists(folder) && folder.has_relative_path()) {
        folder = folder.parent_path();
    }
    const auto scratch = ScratchFolder::make(folder);
    if (!scratch) {
        return fail(error(scratch.error().cause == Cause::disk_full ? Cause::disk_full : Cause::permission,
                          msg::build::cannot_write({.path = to_utf8(folder)}))
                        .with_evidence(scratch.error().summary));
    }
    std::error_code code;
    if (with_links && host_os() == Os::linux) {
        fs::create_symlink("nowhere", scratch->path() / "link", code);
    }
    if (code) {
        return fail(Cause::permission, msg::build::no_links({.path = to_utf8(folder)}));
    }
    return {};
}

}  // namespace

Findings check_build_resources(const BuildOptions& options, const BuildSetup& setup) {
    auto findings = check_memory(options, setup);
    append(findings, check_disk(setup));
    append(findings, check_path_forms(setup));
    const bool links = setup.values.is("by_bazel");
    for (const auto& [folder, with_links] :
         {std::pair(setup.path("root"), links), {setup.path("checkout"), links}, {options.out, false}}) {
        if (const auto allowed = setup.is_here && !options.dry_run ? can_write_in(folder, with_links) : Result<>();
            !allowed) {
            findings.push_back(allowed.error());
        }
    }
    return findings;
}

}  // namespace tensorup
