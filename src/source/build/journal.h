#pragma once

#include "base/strings.h"
#include "os/files.h"

namespace tensorup {

/// What a run leaves in its work folder for the next. How far the compile got, Bazel and CMake know themselves.
struct BuildJournal {
    /// One that is missing or cannot be read is empty, which costs only time.
    static BuildJournal read(const fs::path& work);
    Result<> write(const fs::path& work) const;

    /// The number of jobs to which a lack of memory brought the build down; 0 if none did.
    long long jobs = 0;
    /// A hash of the build for which everything was fetched, and the flags with which Bazel finds that.
    std::string fetched_for;
    Strings fetch_flags;
};

}  // namespace tensorup
