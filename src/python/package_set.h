#pragma once

#include <map>

#include "python/distribution.h"
#include "python/layout.h"

namespace tensorup {

struct InstalledPackage {
    /// As its installer spells them.
    std::string name;
    std::string version;
    /// Those that apply on this system and Python, with no extras.
    std::vector<Requirement> needs;
    bool from_conda = false;
    /// Installed from a file, a folder or an address, so that no index can give it back.
    bool from_location = false;

    /// What asks its installer for exactly this one.
    std::string pinned() const { return name + "==" + version; }
};

/// By normalised name.
using PackageSet = std::map<std::string, InstalledPackage>;

/// What pip and conda have put into an environment.
PackageSet read_package_set(const Layout& layout, const Version& python);

/// Whether `version` comes after `other`. False when either does not follow PEP 440.
bool is_newer(const std::string& version, const std::string& other);

struct UnmetNeed {
    std::string package;
    Requirement need;
};

/// The requirements that the installed versions break. A package that is not there at all breaks none.
std::vector<UnmetNeed> unmet_needs(const PackageSet& packages);

/// The same, without those that were broken `before`.
std::vector<UnmetNeed> newly_unmet_needs(const PackageSet& packages, const PackageSet& before);

/// `names` in an order in which each comes after those that it needs, as far as cycles allow.
Strings dependencies_first(const Strings& names, const PackageSet& packages);

}  // namespace tensorup
