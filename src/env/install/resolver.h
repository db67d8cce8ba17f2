#pragma once

#include "env/install/package_installer.h"
#include "plan/refusal.h"

namespace tensorup {

/// Asks uv which versions a plan would get, before anything big is downloaded. It changes no environment.
class Resolver {
  public:
    /// `layout` is the environment whose pip settings count.
    Resolver(const Layout& layout, const PackageInstaller::Options& options, const Machine& here,
             const Catalog& catalog, Progress& progress);

    Result<PackageVersions> versions(Plan plan, const Text& title, Resolving::Output output = {});

    /// A pylock.toml for the packages that the plan's environment holds now.
    Result<std::string> lock(const Plan& plan);

    /// Of the last failure.
    Refusal refusal() const { return read_refusal(installer_.last_output()); }

  private:
    Result<std::string> run(const Plan& plan, Resolving what);
    Result<std::string> supply_python(Plan plan, const Version& series);

    PackageInstaller::Options options_;
    const Machine& here_;
    const Catalog& catalog_;
    Progress& progress_;
    PackageInstaller installer_;
    std::optional<ScratchFolder> scratch_;
    /// By series.
    std::map<Version, std::string> pythons_;
};

}  // namespace tensorup
