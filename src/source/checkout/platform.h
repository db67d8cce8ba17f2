#pragma once

#include "base/platform.h"
#include "bazel/declarations.h"
#include "catalog/fetch_knowledge.h"
#include "machine/machine.h"

namespace tensorup {

/// The machine on which the downloads will be used.
struct FetchPlatform {
    Os os = Os::linux;
    std::string arch = "x86_64";
    std::optional<Version> glibc;
    /// Such as 3.11.
    std::optional<Version> python;

    /// Runs no program.
    static FetchPlatform here();
    /// Fails with bad-input for a system that is neither Linux nor Windows.
    static Result<FetchPlatform> of(const Machine& machine);

    std::string name() const { return std::string(os_name(os)) + "-" + arch; }
    bool is_here() const;
};

/// Whether an archive is left until Bazel asks for it. The checkout's own never are.
bool is_on_demand(const Archive& archive, const FetchPlatform& platform, const FetchKnowledge& knowledge);

}  // namespace tensorup
