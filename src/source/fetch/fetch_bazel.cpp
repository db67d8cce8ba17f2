#include "download/distdir.h"
#include "machine/probe_tools.h"
#include "messages/fetch.h"
#include "os/system.h"
#include "source/fetch/ask_bazel.h"
#include "source/fetch/fetch_run.h"

namespace tensorup {

Result<> FetchJob::choose_bazel() {
    const auto& platform = options_.platform;
    const bool may_run = !options_.list_only;
    auto& version = outcome_.bazel_version;
    if (!options_.bazel.empty()) {
        bazel_ = describe_bazel(options_.bazel, contents_, may_run);
        if (!bazel_ && (may_run || !is_file(options_.bazel))) {
            return fail(Cause::bad_input, msg::fetch::not_bazel({.path = to_utf8(options_.bazel)}));
        }
        version = bazel_ ? std::optional(bazel_->version) : std::nullopt;
    } else {
        version = options_.bazel_version ? options_.bazel_version : bazel_version_for(options_.checkout, catalog_);
        const auto on_path = platform.is_here() ? find_program("bazel") : std::nullopt;
        bazel_ = on_path ? describe_bazel(*on_path, contents_, false) : std::nullopt;
        // The probe runs a script to learn its version, but not Bazelisk, which would download another Bazel.
        if (on_path && !bazel_ && may_run) {
            for (const auto& tool : probe_tools()) {
                if (!bazel_ && tool.name == "bazel" && tool.version) {
                    bazel_ = BazelProgram{to_path(tool.path), *tool.version};
                }
            }
        }
        if (bazel_ && version && bazel_->version != *version) {
            bazel_ = std::nullopt;
        }
        if (bazel_) {
            version = bazel_->version;
        }
    }
    // A bundle takes Bazel's own release, since a packaged one needs the rest of its package.
    if (version && (!bazel_ || !options_.bundle.empty() || !platform.is_here())) {
        Archive archive;
        const auto program = options_.list_only ? kept_bazel(cache_, *version, platform)
                                                : get_bazel(*version, platform, downloader_, catalog_, &archive);
        TRY(program || is_download_fault(program.error().cause) ? Result<fs::path>() : program);
        if (!program) {
            const auto finding = program.error().with_fix(msg::fetch::no_bazel_fix({.version = *version}));
            outcome_.findings.push_back(finding.as(options_.bundle.empty() ? Severity::warning : Severity::error));
        } else if (is_file(*program) && (!bazel_ || !platform.is_here())) {
            bazel_ = BazelProgram{*program, *version, contents_.bazel_files(*program)};
        }
        if (!archive.sha256.empty()) {
            carried_.archives.push_back(archive);
        }
    }
    outcome_.bazel = bazel_ ? bazel_->path : fs::path();
    return {};
}

Result<> FetchJob::serve() {
    const auto version = outcome_.bazel_version.value_or(Version("6"));
    const std::string early = version < Version("0.16") ? "--experimental_" : "--";
    auto& flags = outcome_.bazel_flags = {early + "repository_cache=" + to_utf8(cache_.root())};
    std::vector<Archive> named;
    for (const auto& item : outcome_.archives) {
        // Bazel's log does not tell a download's canonical id, and a distdir needs none. Before 1.0 not every rule
        // looks in the cache.
        const bool by_name = !options_.distdir.empty() || version < Version("1") ||
                             item.archive.origin == Archive::Origin::asked || named_.contains(item.archive.sha256);
        if (item.is_here() && by_name && !options_.list_only) {
            named.push_back(item.archive);
        }
    }
    const auto folders =
        fill_distdir(cache_, named, options_.distdir.empty() ? cache_.own("distdir") : absolute_path(options_.distdir));
    TRY(folders);
    // 0.15 is the first that is known to have the option, and Bazel stops at one that it lacks.
    if (version >= Version("0.15")) {
        for (const auto& folder : *folders) {
            flags.push_back(early + "distdir=" + to_utf8(folder));
        }
    }
    // Else it would ask its registry for the modules of its own tools.
    if (!options_.checkout.empty() && !inputs_.use_modules && version.number(0) >= 7) {
        append(flags, version.number(0) == 7 ? Strings{"--noenable_bzlmod"}
                                             : Strings{"--noenable_bzlmod", "--enable_workspace"});
    }
    if (has_locked_wheels_) {
        // pip splits its variables at spaces.
        const auto folder = replace_all(replace_all(to_utf8(cache_.own("wheels")), "\\", "/"), " ", "%20");
        append(flags, {"--repo_env=RULES_PYTHON_PIP_ISOLATED=0",
                       "--repo_env=PIP_FIND_LINKS=file://" + std::string(folder.starts_with('/') ? "" : "/") + folder,
                       "--repo_env=PIP_NO_INDEX=1"});
    }
    return {};
}

bool FetchJob::take_answer(const Declarations& wanted) {
    bool has_news = false;
    for (const auto& archive : wanted.archives) {
        const auto& known = outcome_.archives;
        const auto same = std::find_if(known.begin(), known.end(), [&](const FetchedArchive& item) {
            return item.archive.sha256 == archive.sha256 && item.archive.urls == archive.urls;
        });
        has_news = has_news || same == known.end() || same->state == FetchedArchive::State::on_demand;
        needed_.insert(archive.sha256);
        if (same == known.end()) {
            others_.add(archive);
        }
    }
    others_.add(Declarations{{}, wanted.unresolved});
    return has_news;
}

Result<> FetchJob::ask_bazel() {
    const bool has_lock = is_file(options_.checkout / "MODULE.bazel.lock");
    if (!bazel_ || !options_.ask_bazel || options_.list_only || !options_.platform.is_here() ||
        downloader_.settings().offline || bazel_->version < oldest_bazel_to_ask() ||
        (inputs_.use_modules && !has_lock)) {
        return {};
    }
    BazelAsker asker(*bazel_, options_.checkout, options_.bazel_startup, options_.bazel_variables, cache_);
    const auto targets = options_.targets.empty() ? usual_targets(options_.checkout) : options_.targets;
    for (int round = 0; round < most_fetch_rounds; ++round) {
        TRY(serve());
        auto flags = options_.bazel_flags;
        append(flags, outcome_.bazel_flags);
        // It then neither rewrites the lock file nor goes to a registry.
        if (inputs_.use_modules) {
            flags.emplace_back("--lockfile_mode=error");
        }
        downloader_.progress().stage(msg::fetch::asking({.version = bazel_->version}));
        const auto answer = asker.ask(options_.rc_files, flags, targets, downloader_.progress());
        TRY(answer);
        const bool has_news = take_answer(answer->wanted);
        outcome_.confirmed = !answer->stopped;
        stopped_ = answer->stopped;
        if (has_news) {
            TRY(find_and_download());
        }
        // It was refused a file that is in the cache, so the rule gives a canonical id that could not be told.
        const auto failed = [&](const std::string& hash) { return failures_.contains(hash); };
        const bool needs_names = !has_news && answer->lacked_download && answer->wanted.unresolved.empty() &&
                                 std::none_of(needed_.begin(), needed_.end(), failed) && named_ != needed_;
        if (needs_names) {
            named_ = needed_;
        }
        if (!answer->stopped || (!has_news && !needs_names)) {
            break;
        }
    }
    return {};
}

}  // namespace tensorup
