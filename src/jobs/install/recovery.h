#pragma once

#include "jobs/install/package_installer.h"
#include "jobs/verify/verify.h"

namespace tensorup {

/// The packages that are newer than their proven versions, and that an installer can replace.
Strings newer_than_proven(const PackageSet& packages, const PackageVersions& proven);

/// Whether another version of a Python package could cure this failed verification.
bool may_be_package_fault(const Verification& verification);

struct Recovered {
    /// One that passed, of the environment as it now is.
    Verification verification;
    Findings findings;
    /// Bounds that keep out the versions which broke it.
    std::vector<KnownBreak> breaks;
};

/// After a failed verification with some packages newer than proven, goes back to the proven versions, and finds by
/// halving which of the newer packages break it. The others stay as they were. Gives nothing when the proven versions
/// fail too, or cannot be had; the packages are then put back.
std::optional<Recovered> recover(const Plan& plan, const PackageVersions& proven, const Verification& failed,
                                 const std::function<Verification()>& verify, PackageInstaller& installer,
                                 Progress& progress);

}  // namespace tensorup
