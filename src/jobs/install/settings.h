#pragma once

#include "plan/steps.h"

namespace tensorup {

/// The user's pip settings for this environment, with `asked` laid over them.
IndexSettings index_settings(const fs::path& environment, const IndexSettings& asked);

/// Calls for uv, pip and micromamba that follow those settings and keep their caches in ours. `older_glibc` is the
/// target machine's, when packages that fit this one might not fit there.
Installers configure_installers(const IndexSettings& settings, const IndexSettings& asked,
                                const std::optional<Version>& older_glibc);

}  // namespace tensorup
