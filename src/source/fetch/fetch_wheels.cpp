#include "machine/probe.h"
#include "messages/fetch.h"
#include "source/fetch/fetch_run.h"
#include "source/fetch/wheels.h"

namespace tensorup {
namespace {

/// 3.11 for //:requirements_lock_3_11.txt.
std::optional<Version> python_in_name(const std::string& label) {
    const auto words = split(label, "_.:/");
    const auto three = std::find(words.begin(), words.end(), "3");
    return three != words.end() && three + 1 != words.end() ? Version::parse("3." + three[1]) : std::nullopt;
}

std::optional<Version> python_in_flags(const Strings& flags) {
    std::optional<Version> python;
    for (const auto& flag : flags) {
        if (contains(flag, "_PYTHON_VERSION=")) {
            python = Version::parse(flag.substr(flag.rfind('=') + 1));
        }
    }
    return python;
}

Project project_of(const Strings& requirements) {
    Project project;
    for (const auto& text : requirements) {
        project.requirements.push_back(parse_requirement(text).value_or(Requirement()));
    }
    return project;
}

void get_bundle_packages(const BundlePackages& packages, WheelFetcher& fetcher) {
    fetcher.get_resolved(project_of(packages.packages));
    for (const auto& text : packages.bare_packages) {
        fetcher.get_locked(text, text, {});
    }
    const auto earlier = fetcher.findings.size();
    auto proven = project_of(packages.official);
    append(proven.requirements, project_of(packages.optional).requirements);
    proven.constraints = project_of(packages.constraints).requirements;
    fetcher.get_resolved(proven);
    // As in an install, these give way where the index lacks them.
    if (fetcher.findings.size() > earlier && is_download_fault(fetcher.findings.back().cause)) {
        fetcher.findings.pop_back();
        fetcher.get_resolved(project_of(packages.official));
    }
    if (fetcher.findings.size() > earlier && is_download_fault(fetcher.findings.back().cause)) {
        auto& finding = fetcher.findings.back();
        finding.summary = msg::fetch::no_dependencies({.name = packages.official.front()});
        finding = finding.as(Severity::warning).with_fix(msg::fetch::no_dependencies_fix());
    }
}

}  // namespace

Strings python_flags(const std::string& version) {
    return {"--repo_env=TF_PYTHON_VERSION=" + version, "--repo_env=HERMETIC_PYTHON_VERSION=" + version};
}

Result<> FetchJob::choose_python() {
    const auto asked = python_in_flags(options_.bazel_flags);
    auto python = asked ? asked : Version::parse(carried_.python);
    if (!options_.bundle.empty() && !options_.checkout.empty()) {
        const auto machine = options_.machine ? *options_.machine : probe_machine(catalog_).machine;
        auto packages = bundle_packages_for(options_.checkout, machine, python, catalog_);
        TRY(packages);
        bundle_packages_ = std::move(*packages);
    }
    if (bundle_packages_) {
        python = python.value_or(bundle_packages_->python);
        append(outcome_.findings, bundle_packages_->findings);
    }
    if (python) {
        options_.platform.python = python;
        carried_.python = python->text();
        own_flags_ = asked ? Strings() : python_flags(carried_.python);
        append(options_.bazel_flags, own_flags_);
    }
    return {};
}

void FetchJob::get_wheels() {
    auto platform = options_.platform;
    const auto& locks = declared_.python_locks;
    if (options_.list_only || (locks.empty() && !options_.packages && !bundle_packages_)) {
        return;
    }
    for (const auto& python : {locks.empty() ? std::nullopt : python_in_name(locks.begin()->first),
                               Version::parse(declared_.python_version)}) {
        if (python) {
            platform.python = python;
        }
    }
    if (!platform.python) {
        return outcome_.findings.push_back(error(Cause::python_version, msg::fetch::which_python()));
    }
    if (!platform.glibc && platform.is_here() && platform.os == Os::linux) {
        platform.glibc = probe_hardware(catalog_).machine.glibc.value;
    }
    WheelFetcher fetcher(platform, downloader_, catalog_);
    const auto is_set = [&](const char* name) { return !inputs_.variables[name].empty(); };
    const bool all = options_.everything || is_set("HERMETIC_CUDA_VERSION") || is_set("TF_CUDA_VERSION");
    for (const auto& [name, text] : locks) {
        fetcher.get_locked(name, text, all ? Strings() : catalog_.fetch.accelerator_packages);
    }
    has_locked_wheels_ = !locks.empty() && fetcher.findings.empty();
    fetcher.get_resolved(options_.packages.value_or(Project()));
    get_bundle_packages(bundle_packages_.value_or(BundlePackages()), fetcher);
    outcome_.wheels.merge(fetcher.files);
    carried_.unlisted.merge(fetcher.receipts);
    append(outcome_.findings, fetcher.findings);
}

}  // namespace tensorup
