#pragma once

#include "cli/console.h"
#include "source/build/build.h"

namespace tensorup {

/// What `build` and `install` say before and after a source build, with nothing said twice.
class BuildDialogue {
  public:
    BuildDialogue(BuildOptions options, bool yes, const Console& console)
        : options_(std::move(options)), yes_(yes), console_(console) {}

    Result<> ask(const Build& proposed, const Findings& more = {});
    std::string conclusion(const Build& done) const;

  private:
    BuildOptions options_;
    bool yes_;
    const Console& console_;
    /// The findings that were shown with the question; nothing if it did not come to that.
    std::optional<Findings> shown_;
};

}  // namespace tensorup
