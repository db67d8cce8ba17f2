#pragma once

#include <set>

#include "env/install/package_installer.h"

namespace tensorup {

/// Keeps an environment's other packages working through a change. Installers look only at what they were asked for.
class OtherPackages {
  public:
    /// Notes how they are now.
    OtherPackages(PackageInstaller& installer, const Plan& plan);

    /// Moves each package whose requirements the change broke to a version that fits, and puts back files that went
    /// with another package. Fails, naming the package, when no version fits. Gives whether anything had to be done.
    Result<bool> repair(const Plan& plan, Findings& findings);

    /// Warns of compiled packages that no longer import after one that they need changed its major version.
    Findings check_imports(const Plan& plan, const Catalog& catalog) const;

  private:
    Result<bool> refit(const Plan& plan, Findings& findings);
    Result<bool> restore_lost_files(const Plan& plan);
    std::vector<Distribution> distributions(const Plan& plan) const;
    std::set<std::string> packages_with_lost_files(const Plan& plan) const;

    PackageInstaller& installer_;
    PackageSet before_;
    std::set<std::string> incomplete_before_;
};

}  // namespace tensorup
