#include "jobs/fetch/fetch_run.h"
#include "jobs/fetch/wheels.h"
#include "machine/probe.h"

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
        python = contains(flag, "_PYTHON_VERSION=") ? Version::parse(flag.substr(flag.rfind('=') + 1)) : python;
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

void get_provisions(const Provisions& provisions, WheelFetcher& fetcher) {
    fetcher.get_resolved(project_of(provisions.packages));
    for (const auto& text : provisions.bare_packages) {
        fetcher.get_locked(text, text, {});
    }
    const auto earlier = fetcher.findings.size();
    auto proven = project_of(provisions.official);
    append(proven.requirements, project_of(provisions.optional).requirements);
    proven.constraints = project_of(provisions.constraints).requirements;
    fetcher.get_resolved(proven);
    // As in an install, these give way where the index lacks them.
    if (fetcher.findings.size() > earlier && is_network_failure(fetcher.findings.back())) {
        fetcher.findings.pop_back();
        fetcher.get_resolved(project_of(provisions.official));
    }
    if (fetcher.findings.size() > earlier && is_network_failure(fetcher.findings.back())) {
        auto& finding = fetcher.findings.back();
        finding.summary = say("fetch.no-dependencies", {{"name", provisions.official.front()}});
        finding = finding.as(Severity::warning).with_fix(say("fetch.no-dependencies-fix"));
    }
}

}  // namespace

Strings python_flags(const std::string& version) {
    return {"--repo_env=TF_PYTHON_VERSION=" + version, "--repo_env=HERMETIC_PYTHON_VERSION=" + version};
}

Result<> FetchRun::settle_python() {
    const auto asked = python_in_flags(options_.bazel_flags);
    auto python = asked ? asked : Version::parse(carried_.python);
    if (!options_.bundle.empty() && !options_.checkout.empty()) {
        const auto machine = options_.machine ? *options_.machine : probe_machine(catalog_).machine;
        auto provisions = provisions_for(options_.checkout, machine, python, catalog_);
        TRY(provisions);
        provisions_ = std::move(*provisions);
    }
    if (provisions_) {
        python = python.value_or(provisions_->python);
        append(outcome_.findings, provisions_->findings);
    }
    if (python) {
        options_.platform.python = python;
        carried_.python = python->text();
        own_flags_ = asked ? Strings() : python_flags(carried_.python);
        append(options_.bazel_flags, own_flags_);
    }
    return {};
}

void FetchRun::get_wheels() {
    auto platform = options_.platform;
    const auto& locks = declared_.python_locks;
    if (options_.list_only || (locks.empty() && !options_.packages && !provisions_)) {
        return;
    }
    for (const auto& python : {locks.empty() ? std::nullopt : python_in_name(locks.begin()->first),
                               Version::parse(declared_.python_version)}) {
        platform.python = python ? python : platform.python;
    }
    if (!platform.python) {
        return outcome_.findings.push_back(error(cause::python_version, say("fetch.which-python")));
    }
    if (!platform.glibc && platform.is_here() && platform.os == Os::linux) {
        platform.glibc = probe_hardware(catalog_).machine.glibc.value;
    }
    WheelFetcher fetcher(platform, downloader_, catalog_);
    const auto is_set = [&](const char* name) { return !surroundings_.variables[name].empty(); };
    const bool all = options_.everything || is_set("HERMETIC_CUDA_VERSION") || is_set("TF_CUDA_VERSION");
    for (const auto& [name, text] : locks) {
        fetcher.get_locked(name, text, all ? Strings() : catalog_.fetch.accelerator_packages);
    }
    has_locked_wheels_ = !locks.empty() && fetcher.findings.empty();
    fetcher.get_resolved(options_.packages.value_or(Project()));
    get_provisions(provisions_.value_or(Provisions()), fetcher);
    outcome_.wheels.merge(fetcher.files);
    carried_.unlisted.merge(fetcher.receipts);
    append(outcome_.findings, fetcher.findings);
}

}  // namespace tensorup
