#pragma once

#include "env/install/package_installer.h"
#include "env/verify/verify.h"

namespace tensorup {

/// The packages that are newer than their proven versions, and that an installer can replace.
Strings newer_than_proven(const PackageSet& packages, const PackageVersions& proven);

/// Those that were there before this install, are older than their proven versions, and that the project does not name.
Strings older_than_proven(const PackageSet& packages, const PackageVersions& proven, const Request& request);

/// Whether another version of a Python package could cure this failed verification.
bool may_be_package_fault(const Verification& verification);

struct Recovered {
    /// One that passed, of the environment as it now is.
    Verification verification;
    Findings findings;
    /// Bounds that keep out the versions which broke it.
    std::vector<KnownBreak> breaks;
};

/// After a failed verification, gives the suspects their proven versions, and finds by halving which of them break it.
/// The others stay as they were. Gives nothing when the proven versions fail too, or cannot be had; the packages are
/// then put back.
std::optional<Recovered> recover(const Plan& plan, const PackageVersions& proven, const Strings& suspects,
                                 const Verification& failed, const std::function<Verification()>& verify,
                                 PackageInstaller& installer, Progress& progress);

}  // namespace tensorup
