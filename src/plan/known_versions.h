#pragma once

#include "catalog/catalog.h"

// What the catalog knows of the packages around TensorFlow: the versions that were proven, and those that break it.

namespace tensorup {

/// A TensorFlow, and where it is installed.
struct InstallKind {
    Version tensorflow;
    Os os = Os::linux;
    bool conda = false;
    Version python;
};

struct ProvenVersions {
    /// The set that is nearest to what was asked. Null when the catalog has none.
    const ProvenSet* nearest = nullptr;
    PackageVersions versions;
};

/// Each package's version comes from the nearest set of the series that has it. A series with no set of its own gets
/// those of the one before it.
ProvenVersions proven_versions(const InstallKind& kind, const Catalog& catalog);

/// A bound that keeps out versions which are known to break.
struct KnownBreak {
    std::string bound;
    std::string why;
};

/// The conflicts of doctor.toml that hold for every build of this release.
std::vector<KnownBreak> known_conflicts(const Version& tensorflow, const Catalog& catalog);

/// A ceiling is no reason to replace what is installed already.
PackageVersions raised_to(PackageVersions ceilings, const PackageVersions& installed);

/// "numpy<=2.5.5" for each.
Strings ceiling_lines(const PackageVersions& ceilings);

/// What uv, pip or micromamba said of requirements that cannot be met. Empty after any other failure.
std::string_view resolver_complaint(std::string_view output);

/// The packages whose ceilings that complaint quotes.
Strings ceilings_in(std::string_view complaint, const PackageVersions& ceilings);

}  // namespace tensorup
