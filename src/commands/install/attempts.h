#pragma once

#include "commands/install/install_project.h"
#include "env/install/resolver.h"
#include "env/verify/prove_project.h"

namespace tensorup {

/// Resolves, installs and proves one candidate after another, within fixed limits. The user has agreed.
class Attempts {
  public:
    Attempts(InstallOptions options, const ProjectOptions& project, const Eras& eras, const ProjectKnowledge& known,
             const Machine& here, const Catalog& catalog, Progress& progress);

    /// Ends with the best environment that it saw.
    Installation run();

  private:
    struct Candidate {
        ProjectSearch search;
        Request request;
        PackageVersions versions;
    };

    Plan plan_of(const Request& request) const;
    void prefer_newest_of_named(ProjectSearch& search);
    Result<Candidate> resolve(ProjectSearch search, std::optional<Text> why);
    std::optional<Candidate> steer(const std::vector<ProjectFault>& faults);
    Verdict judge(const Plan& plan, Verification& verification);

    InstallOptions options_;
    const ProjectOptions& project_;
    const Eras& eras_;
    const ProjectKnowledge& known_;
    const Machine& here_;
    const Catalog& catalog_;
    Progress& progress_;
    Resolver resolver_;

    std::optional<Candidate> current_;
    std::optional<Candidate> next_;
    /// With the number of its faults.
    std::optional<std::pair<Candidate, size_t>> best_;
    std::set<std::pair<Version, PackageVersions>> tried_;
    size_t resolutions_ = 0;
    size_t installs_ = 0;
    bool is_last_ = false;
};

/// The modules by which to prove the packages that the user names, as they are installed.
Strings modules_of_named(const Codebase& codebase, const Layout& layout, const ProjectKnowledge& known);

}  // namespace tensorup
