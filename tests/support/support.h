#pragma once

#include <gtest/gtest.h>

#include "catalog/catalog.h"
#include "catalog/project_knowledge.h"

namespace tensorup {

const Catalog& shipped_catalog();
const ProjectKnowledge& shipped_knowledge();

/// In English, as a user would read it.
std::string words(const Text& text);

/// The causes of the findings that have this severity, in order.
Strings causes(const Findings& findings, Severity severity);

/// A test with a real, empty folder of its own.
class FolderTest : public testing::Test {
  protected:
    const fs::path& folder() const { return scratch_.path(); }

    /// Writes a file below folder(), and gives its path.
    fs::path write(const std::string& name, std::string_view content) const;

  private:
    ScratchFolder scratch_ = ScratchFolder::make().value();
};

inline void PrintTo(Cause cause, std::ostream* out) {
    *out << cause_name(cause);
}

inline void PrintTo(const Version& version, std::ostream* out) {
    *out << version.text();
}

}  // namespace tensorup
