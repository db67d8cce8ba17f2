#pragma once

#include "catalog/catalog.h"
#include "machine/machine.h"

namespace tensorup {

/// What a build of TensorFlow takes besides the downloads that its checkout declares.
struct BundlePackages {
    /// The series that `build` chooses on that machine.
    Version python;
    /// For the build's own Python: with their dependencies, and without.
    Strings packages;
    Strings bare_packages;
    /// The official wheel, whose dependencies are those of the built one. Empty where there is none.
    Strings official;
    /// What an install adds if it can, and the bounds that it keeps to.
    Strings optional;
    Strings constraints;
    /// A warning where the machine has no such Python.
    Findings findings;
};

/// For a full build and for a Lite one. Nothing where the checkout is not TensorFlow's, or no Python fits.
Result<std::optional<BundlePackages>> bundle_packages_for(const fs::path& checkout, Machine machine,
                                                          const std::optional<Version>& python, const Catalog& catalog);

}  // namespace tensorup
