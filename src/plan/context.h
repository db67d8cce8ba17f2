#pragma once

#include "catalog/catalog.h"
#include "plan/request.h"

namespace tensorup {

/// A request and a machine, with what follows from them for every candidate.
struct PlanContext {
    PlanContext(Request asked, Machine computer, const Catalog& knowledge);

    /// The TensorFlow versions that will do under this Python: --tf, else what the project says.
    Range wanted_under(const Version& python) const;

    /// The same under each Python that any wheel is for, without repeats.
    std::vector<Range> wanted;

    /// Whether the request or the project says anything about the version.
    bool is_pinned() const;

    bool wants(const Version& tensorflow) const;

    /// Whether a requirement's marker holds here.
    bool applies(const Requirement& requirement, const Version& python) const;

    /// A line for another system, such as `tensorflow-macos; sys_platform == "darwin"`, says nothing about this one.
    bool is_live_tensorflow(const Requirement& requirement) const;

    /// The machine whose tools and Pythons are used. Only `build` may have another than the one that is planned for.
    const Machine& builder() const { return request.build ? request.build->builder : machine; }

    bool allows(Route route) const { return !request.route || *request.route == route; }

    /// With what one option implies of another filled in: --cuda means a GPU, and so on.
    Request request;
    /// With capabilities looked up by name where the machine gives none.
    Machine machine;
    const Catalog& catalog;
    Os os = Os::linux;
    /// Whether the CPU package should be `tensorflow` and not the smaller `tensorflow-cpu`.
    bool plain_package = false;
};

}  // namespace tensorup
