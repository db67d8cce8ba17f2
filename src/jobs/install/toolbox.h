#pragma once

#include "catalog/catalog.h"
#include "machine/machine.h"
#include "plan/steps.h"
#include "runner/runner.h"

namespace tensorup {

/// The user's pip settings for this environment, with `asked` laid over them.
IndexSettings index_settings(const fs::path& environment, const IndexSettings& asked);

/// Calls for uv, pip and micromamba that follow those settings and keep their caches in ours. `older_glibc` is the
/// target machine's, when packages that fit this one might not fit there.
Installers configure_installers(const IndexSettings& settings, const IndexSettings& asked,
                                const std::optional<Version>& older_glibc);

/// Finds uv and micromamba, and gets them into the cache when they are not there.
class Toolbox {
  public:
    Toolbox(const Catalog& catalog, const Machine& machine, IndexSettings settings, Progress& progress)
        : catalog_(catalog), machine_(machine), settings_(std::move(settings)), progress_(progress) {}

    /// The path of the installer called `name`. Any other word comes back as it is.
    Result<std::string> find(const std::string& name);

  private:
    Result<> through_pip(const Installer& installer, const fs::path& scratch, const fs::path& target) const;
    Result<> from_release(const Installer& installer, const fs::path& scratch, const fs::path& target) const;

    const Catalog& catalog_;
    const Machine& machine_;
    IndexSettings settings_;
    Progress& progress_;
    std::map<std::string, std::string> found_;
};

}  // namespace tensorup
