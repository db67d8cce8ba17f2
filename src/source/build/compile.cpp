// Bazel has the last word on what is needed: a build uses only some of the archives that its checkout declares, and the
// user's settings may replace others. So it is first let try with downloads off, and asked again after a fetch.

#include "base/credentials.h"
#include "messages/build.h"
#include "os/sha256.h"
#include "os/system.h"
#include "source/build/build_job.h"
#include "source/fetch/fetch.h"

namespace tensorup {
namespace {

constexpr int most_network_retries = 3;

/// "INFO: 204 processes: 3 remote cache hit, 10 internal, 191 local."
std::map<std::string, long long> actions_in(std::string_view output) {
    std::map<std::string, long long> actions;
    for (const auto& line : split(output, "\r\n")) {
        const auto words = split(line, ":");
        if (words.size() == 3 && words[0] == "INFO" && contains(words[1], " process")) {
            for (const auto& part : split(words[2], ",.")) {
                const auto space = std::min(part.find(' '), part.size() - 1);
                actions[part.substr(space + 1)] = parse_integer(part.substr(0, space)).value_or(0);
            }
        }
    }
    return actions;
}

}  // namespace

void BuildJob::set_fact(RecipeName name, const Strings& words) {
    result.setup.facts.set_list(name, words);
    result.setup.values = result.setup.facts.with(recipes_);
}

/// False when a download stood in the way; any other obstacle is a failure.
Result<bool> BuildJob::analyse(const Strings& fetch_flags, bool may_download, std::optional<Finding>& stopped) {
    if (!may_download && !values().is("no_downloads")) {
        return false;
    }
    set_fact("fetch_flags", fetch_flags);
    set_fact("analysis_flags", may_download ? Strings() : values().list("no_downloads"));
    const auto step = steps_of("analyse").at(0);
    const auto outcome = runner_.attempt(step);
    if (outcome.ok()) {
        return true;
    }
    for (const auto& label : options_.targets) {
        if (contains(outcome.err, "Skipping '" + label + "': no such ") && !label.starts_with('@')) {
            return fail(Cause::bad_input, msg::build::no_such_target({.label = label}));
        }
    }
    stopped = runner_.why(outcome, step);
    const bool lacks = outcome.ending == Ending::exited &&
                       (contains(outcome.err, "download is disabled") || is_download_fault(stopped->cause));
    if (!lacks) {
        return fail(*stopped);
    }
    return false;
}

Result<> BuildJob::fetch_everything() {
    const auto& setup = result.setup;
    auto flags = values().list("flags");
    append(flags, options_.extra);
    const auto purpose = sha256(hide_placeholders(join(flags, "\n")) + values().word("targets") +
                                values().word("rc_files") + to_utf8(options_.cache));
    if (journal_.fetched_for == purpose) {
        set_fact("fetch_flags", journal_.fetch_flags);
        return {};
    }
    FetchOptions wanted{.checkout = setup.checkout,
                        .bazel = setup.path("bazel"),
                        .bazel_flags = flags,
                        .bazel_startup = values().list("startup"),
                        .bazel_variables = values().variables(),
                        .targets = values().list("targets")};
    wanted.platform.python = setup.plan.python->series();
    const auto rc_files = values().list("rc_files");
    std::transform(rc_files.begin(), rc_files.end(), std::back_inserter(wanted.rc_files), to_path);

    Findings missing;
    std::optional<Finding> stopped;
    for (const bool online : options_.network.offline ? std::vector{false} : std::vector{false, true}) {
        auto network = options_.network;
        network.offline = !online;
        Downloader downloader(DownloadCache(options_.cache), network, runner_);
        const auto fetched = fetch(wanted, downloader, catalog_);
        TRY(fetched);
        missing = fetched->findings;
        const bool trusted = options_.network.offline && !values().is("no_downloads") && !has_error(missing);
        const auto complete =
            trusted || fetched->confirmed == true ? true : analyse(fetched->bazel_flags, online, stopped);
        TRY(complete);
        if (*complete) {
            set_fact("fetch_flags", fetched->bazel_flags);
            journal_.fetched_for = purpose;
            journal_.fetch_flags = fetched->bazel_flags;
            return journal_.write(work());
        }
    }
    std::erase_if(missing, [](const Finding& finding) { return finding.severity != Severity::error; });
    constexpr size_t most_named = 5;
    const auto count = missing.size();
    missing.resize(std::min(count, most_named));
    append(result.findings, missing);
    auto finding = error(Cause::download_failed, msg::build::incomplete({.count = count}));
    finding.evidence = stopped.value_or(finding).evidence;
    if (count > 0) {
        finding.cause = missing[0].cause;
    }
    return fail(count == 0 && stopped
                    ? *stopped
                    : finding.with_fix(msg::build::incomplete_fix({.checkout = to_utf8(setup.checkout)})));
}

Result<> BuildJob::compile() {
    const auto start = std::chrono::steady_clock::now();
    const auto limit = options_.remote_executor.empty() ? RecipeName("jobs") : RecipeName("local_jobs");
    if (journal_.jobs > 0 && journal_.jobs < values().number(limit) && options_.jobs == 0) {
        set_fact(limit, {std::to_string(journal_.jobs)});
    }
    for (int network_retries = 0;;) {
        const auto step = steps_of("compile").at(0);
        const auto outcome = runner_.attempt(step, true);
        if (outcome.ok()) {
            result.compile_time =
                std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start);
            result.actions = actions_in(outcome.err);
            compile_output_ = outcome.err;
            return {};
        }
        const auto finding = runner_.why(outcome, step);
        const auto jobs = values().number(limit);
        if ((finding.cause == Cause::out_of_memory || outcome.ending == Ending::killed) && jobs > 1) {
            journal_.jobs = jobs / 2;
            TRY(journal_.write(work()));
            set_fact(limit, {std::to_string(journal_.jobs)});
            auto remark = note(finding.cause, msg::build::fewer_jobs({.jobs = journal_.jobs, .why = finding.summary}));
            remark.evidence = finding.evidence;
            runner_.stage(remark.summary);
            result.findings.push_back(remark);
        } else if ((is_download_fault(finding.cause) || contains(outcome.err, "download is disabled")) &&
                   ++network_retries <= (options_.network.offline ? 1 : most_network_retries)) {
            runner_.stage(msg::build::fetching_again());
            journal_.fetched_for.clear();
            if (values().is("by_bazel")) {
                TRY(fetch_everything());
            }
        } else if (finding.cause == Cause::out_of_memory) {
            return fail(
                Finding{finding.cause, Severity::error, finding.summary, finding.evidence, {msg::build::swap_fix()}});
        } else {
            return fail(finding.cause == Cause::stale_cache ? finding.with_fix(msg::build::clean_fix()) : finding);
        }
    }
}

}  // namespace tensorup
