#pragma once

#include "project/codebase.h"

namespace tensorup {

/// Tells a project's own modules from those of packages. Paths are from its folder, with forward slashes.
class OwnModules {
  public:
    /// `paths` are the files that are known. `exists` may know of more.
    OwnModules(const Strings& paths, std::function<bool(const std::string&)> exists, const ProjectKnowledge& known);

    /// The files that this import in the file `from` loads. Nothing if the module is not the project's.
    std::optional<Strings> files_of(const std::string& name, const std::string& from) const;

    /// The names that they have anywhere in the project.
    NameSet top_names() const;

  private:
    Strings files_below(const std::string& folder, const Strings& parts) const;

    std::function<bool(const std::string&)> exists_;
    const ProjectKnowledge& known_;
    /// For the name of each module and folder of code, the first folder that has it outside a package.
    NameTable homes_;
    NameSet inner_names_;
};

}  // namespace tensorup
