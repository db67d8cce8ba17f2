#pragma once

#include "env/verify/verify.h"
#include "source/build/setup.h"

namespace tensorup {

struct BuiltFile {
    fs::path path;
    std::string sha256;
};

struct Build {
    BuildSetup setup;
    /// All that it runs, as far as that is known before it starts.
    Steps steps;
    std::string commit;
    std::optional<SourceEdits> edits;

    std::vector<BuiltFile> files;
    fs::path wheel;
    fs::path record;
    fs::path log;
    std::chrono::seconds compile_time{0};
    /// Bazel's own count of where its actions ran, by its words: local, remote, remote cache hit.
    std::map<std::string, long long> actions;

    /// What the wheel holds, by its files.
    Strings cpu_requires;
    Versions sass;
    bool verified = false;
    std::optional<Verification> verification;

    /// Those of the checks and the build. The plan has its own.
    Findings findings;
};

/// Its own and its plan's.
Findings findings_of(const Build& build);

/// Shows what is about to be built. Gives leave to go on, or fails with the reason not to.
using BuildConsent = std::function<Result<>(const Build& proposed)>;

/// Checks, asks, fetches, configures, compiles, packages and proves. Afterwards the checkout is as it was.
Build build(const BuildOptions& options, const Catalog& catalog, Progress& progress, const BuildConsent& consent);

/// The plan that installs the wheel which `plan` was made to build.
Plan plan_for_built_wheel(Plan plan, const fs::path& wheel, const Catalog& catalog);

}  // namespace tensorup
