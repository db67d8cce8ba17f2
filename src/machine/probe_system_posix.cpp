#include "machine/probe_system.h"

namespace tensorup {

WindowsFacts probe_windows() {
    return {};
}

std::optional<Version> own_vc_runtime(const fs::path& /*python*/) {
    return std::nullopt;
}

std::vector<Tool> probe_studios() {
    return {};
}

std::vector<Tool> probe_shells() {
    return {};
}

}  // namespace tensorup
