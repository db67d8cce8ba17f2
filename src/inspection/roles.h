#pragma once

#include "inspection/inspection.h"

namespace tensorup {

/// Finds the package's own libraries by the names under which binaries ask for them.
class OwnLibraries {
  public:
    explicit OwnLibraries(const Inspection& inspection);

    /// Its index among the binaries.
    std::optional<size_t> find(const std::string& library) const;

  private:
    std::map<std::string, size_t> by_name_;
};

/// Sets each binary's role, and the package's format and architecture. No code is run, so this goes by names and links.
void assign_roles(Inspection& inspection);

}  // namespace tensorup
