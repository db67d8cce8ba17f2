#include "jobs/build/build.h"

#include "jobs/build/build_record.h"
#include "jobs/build/build_run.h"
#include "jobs/build/checkout.h"
#include "jobs/build/checks.h"
#include "jobs/build/patches.h"
#include "jobs/build/read_back.h"
#include "jobs/fetch/bazel_program.h"
#include "jobs/fetch/cache_contents.h"
#include "jobs/fetch/source.h"
#include "machine/probe.h"
#include "os/entries.h"
#include "os/secrets.h"
#include "os/system.h"
#include "runner/shell.h"

namespace tensorup {

BuildRun::BuildRun(BuildOptions options, const Catalog& catalog, Recipes recipes, Progress& progress)
    : options_(std::move(options)),
      catalog_(catalog),
      recipes_(std::move(recipes)),
      here_(probe_machine(catalog).machine),
      workshop_(here_, catalog, progress) {}

Result<> BuildRun::work_out(bool with_checks) {
    auto setup = work_out_build(options_, here_, catalog_, recipes_);
    TRY(setup);
    result.setup = std::move(*setup);
    if (result.setup.plan.route == Route::none) {
        return {};
    }
    result.steps = result.setup.environment_steps;
    for (const char* stage : {"configure", "analyse", "compile", "package"}) {
        append(result.steps, steps_of(stage));
    }
    if (with_checks) {
        result.findings = check_build(options_, result.setup, catalog_, recipes_);
    }
    return was_interrupted() ? fail(cause::interrupted, say("os.interrupted")) : Result<>();
}

bool BuildRun::can_go_ahead() const {
    return !has_error(result.findings) && !has_error(result.setup.plan.findings) && !options_.only_looks();
}

/// The source, Bazel and the build's Python. The first two may have a say that the checks have yet to hear.
Result<> BuildRun::supply() {
    const auto& setup = result.setup;
    Downloader downloader(DownloadCache(options_.cache), options_.network, workshop_);
    Findings of_source;
    if (setup.checkout.empty()) {
        workshop_.stage(say("fetch.getting", {{"name", "TensorFlow " + setup.reference}}));
        const auto source = get_source(setup.reference, options_.source_sha256, downloader, catalog_);
        TRY(source);
        of_source = source->findings;
        workshop_.stage(say("fetch.unpacking", {{"name", to_utf8(setup.source_folder)}}));
        TRY(unpack_source(*source, downloader.cache(), setup.source_folder));
        TRY(work_out(true));
    }
    if (can_go_ahead() && values().is("supplies_bazel") && !values().is("bazel_is_here")) {
        const auto version = *setup.plan.build->bazel;
        workshop_.stage(say("fetch.getting", {{"name", "Bazel " + version.text()}}));
        TRY(get_bazel(version, FetchPlatform::here(), downloader, catalog_).map_error([&](const Finding& finding) {
            return finding.with_fix(say("fetch.no-bazel-fix", {{"version", version}}));
        }));
        TRY(work_out(true));
    }
    append(result.findings, of_source);
    if (can_go_ahead() && !options_.network.offline && (options_.lite || calls(setup.environment_steps, "uv"))) {
        options_.use_uv = workshop_.has_uv(build_index(options_));
    }
    if (can_go_ahead() && !setup.environment_steps.empty()) {
        const auto root = setup.path("own_environment");
        const auto lock = FileLock::acquire(to_path(to_utf8(root) + ".lock"), [] {});
        TRY(lock);
        TRY(work_out(false));
        TRY(setup.environment_steps.empty() ? Result<>() : remove_tree(root));
        TRY(workshop_.run_installers(setup.environment_steps, build_index(options_)));
        TRY(work_out(false));
    }
    return {};
}

/// configure looks for a program of just that name.
Result<> BuildRun::put_bazel_on_path() const {
    const auto program = result.setup.path("bazel");
    const auto folder = work() / "bin";
    TRY(make_folders(folder));
    if (host_os() == Os::windows) {
        return link_or_copy(program, folder / ("bazel" + to_utf8(program.extension())));
    }
    TRY(write_file(folder / "bazel", "#!/bin/sh\nexec " + quote(to_utf8(program), Shell::sh) + " \"$@\"\n"));
    return make_executable(folder / "bazel");
}

Result<> BuildRun::configure(CheckoutBackup& backup) {
    const auto& checkout = result.setup.checkout;
    const auto written = [](const fs::path& file) { return read_text(file, 16U << 20U).value_or(""); };
    const auto steps = steps_of("configure");
    if (values().is("cmake")) {
        TRY(workshop_.run(steps));
        return check_cmake_cache(written(work() / "o/CMakeCache.txt"), values());
    }
    if (steps.empty()) {
        return {};
    }
    for (const auto& name : values().list("borrowed")) {
        // Out of the way, so that the user's old answers cannot pass for new ones.
        TRY(backup.back_up(name));
        TRY(name.starts_with(".tf_configure") ? remove_tree(checkout / name) : Result<>());
    }
    TRY(put_bazel_on_path());
    const auto outcome = workshop_.attempt(steps[0]);
    TRY(backup.note_written(values().list("borrowed")));
    const auto rc = written(checkout / ".tf_configure.bazelrc");
    if (!outcome.ok()) {
        return fail(workshop_.why(outcome, steps[0]));
    }
    const auto checked = values().is("configure_py") ? check_configured_rc(rc, values()) : Result<>();
    if (!checked && checked.error().cause == cause::unknown) {
        auto finding = workshop_.why(outcome, steps[0]);
        finding.summary = finding.cause == cause::unknown ? checked.error().summary : finding.summary;
        return fail(finding);
    }
    TRY(checked);
    // Old releases tune the build's own tools for this CPU, under a --config=opt that the user may give.
    auto lines = split_lines(rc);
    if (std::erase_if(lines, [](const std::string& line) { return contains(line, "-march=native"); }) > 0) {
        TRY(write_file(checkout / ".tf_configure.bazelrc", join(lines, "\n") + "\n"));
        TRY(backup.note_written({".tf_configure.bazelrc"}));
    }
    return {};
}

Result<> BuildRun::check_edits() {
    if (!options_.recorded_edits || (result.edits && *result.edits == *options_.recorded_edits)) {
        return {};
    }
    const auto now = result.edits.value_or(SourceEdits());
    std::vector<std::pair<std::string, std::string>> different;
    std::set_symmetric_difference(now.begin(), now.end(), options_.recorded_edits->begin(),
                                  options_.recorded_edits->end(), std::back_inserter(different));
    auto finding = error(cause::patch_conflict, say("build.other-edits")).with_fix(say("build.other-edits-fix"));
    constexpr size_t most_named = 10;
    for (const auto& [name, hash] : SourceEdits(different.begin(), different.end())) {
        if (finding.evidence.size() < most_named) {
            finding.evidence.push_back({name});
        }
    }
    if (!options_.may_differ_from_record) {
        return fail(finding);
    }
    finding.fix.clear();
    result.findings.push_back(finding.as(Severity::warning));
    return {};
}

Result<> BuildRun::use_checkout(CheckoutBackup& backup) {
    const auto& checkout = result.setup.checkout;
    if (options_.clean) {
        workshop_.stage(say("build.cleaning", {{"path", to_utf8(work())}}));
        allow_removal(work());
        TRY(remove_tree(work()));
    }
    TRY(write_file(work() / work_folder_mark, ""));
    // The log and Bazel's own files repeat the flags.
    if (!secret_variables().empty()) {
        make_private(work());
    }
    result.log = work() / "build.log";
    TRY(workshop_.open_log(result.log));
    journal_ = BuildJournal::read(work());
    result.commit = git_commit(checkout);
    result.edits = source_edits(checkout, options_.out, DownloadCache(options_.cache));
    TRY(check_edits());
    const auto changes = work_out_changes(checkout, options_.patches, recipes_, values());
    for (const auto& finding : changes.findings) {
        TRY(finding.severity == Severity::error ? fail(finding) : Result<>());
    }
    TRY(make_changes(changes, checkout, work() / "patched", backup));
    for (const auto& name : values().list("links")) {
        TRY(look_at(checkout / to_path(name)).kind == EntryKind::folder ? Result<>() : backup.back_up_link(name));
    }
    TRY(configure(backup));
    TRY(values().is("by_bazel") ? fetch_everything() : Result<>());
    TRY(compile());
    return options_.targets.empty() ? deliver_wheel() : deliver_targets();
}

Result<> BuildRun::run(const BuildConsent& consent) {
    TRY(work_out(true));
    if (!can_go_ahead()) {
        return {};
    }
    TRY(consent(result));
    TRY(supply());
    if (!can_go_ahead()) {
        return {};
    }
    auto backup = CheckoutBackup::begin(result.setup.checkout, workshop_);
    TRY(backup);
    append(result.findings, backup->inherited());
    // A build that died, or one that has just ended, had the checkout's files changed when they were read.
    auto done = work_out(false).and_then([&] { return use_checkout(*backup); });
    done = done.and_then([&] { return result.wheel.empty() ? Result<>() : prove(); });
    const auto returned = backup->end();
    append(result.findings, returned ? *returned : Findings{returned.error().with_fix(say("install.undo-later"))});
    if (!result.files.empty()) {
        const auto record = write_build_record(options_, result);
        TRY(record);
        result.record = *record;
    }
    return done;
}

Build build(const BuildOptions& options, const Catalog& catalog, Progress& progress, const BuildConsent& consent) {
    auto recipes = Recipes::load(catalog.recipe_files);
    if (!recipes) {
        return {.findings = {recipes.error()}};
    }
    BuildRun job(options, catalog, std::move(*recipes), progress);
    if (const auto done = job.run(consent); !done) {
        const bool can_go_on = done.error().cause == cause::interrupted && !job.result.log.empty();
        job.result.findings.insert(job.result.findings.begin(),
                                   can_go_on ? done.error().with_fix(say("build.go-on-fix")) : done.error());
    }
    sort_by_severity(job.result.findings);
    return job.result;
}

Plan plan_for_built_wheel(Plan plan, const fs::path& wheel, const Catalog& catalog) {
    // A wheel that was built with a downloaded CUDA gets its libraries as the official one does.
    const bool hermetic = plan.gpu && has(catalog.release_near(*plan.tensorflow).build.hermetic, "cuda");
    const Requirement own{
        .name = plan.package, .extras = hermetic ? Strings{"and-cuda"} : Strings(), .location = to_utf8(wheel)};
    auto& packages = plan.packages;
    packages.pip = {hermetic ? own.text() : to_utf8(wheel)};
    append(packages.pip, plan.pins);
    append(packages.pip, packages.jupyter ? Strings{"ipykernel"} : Strings());
    packages.cuda_hook = hermetic || !packages.cuda_folders.empty();
    packages.afresh = true;
    plan.route = Route::wheel;
    // They were told before the build.
    plan.findings.clear();
    return plan;
}

}  // namespace tensorup
