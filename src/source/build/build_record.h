#pragma once

#include "source/build/build.h"

// The record that lies beside what was built. docs/build.md gives its keys.

namespace tensorup {

/// Gives its path.
Result<fs::path> write_build_record(const BuildOptions& options, const Build& build);

/// Those of all files that the records in this folder list.
std::set<std::string> recorded_hashes(const fs::path& out);

/// What a record says went into its build.
struct RecordedBuild {
    /// `given`, with the record's choice wherever it has none.
    BuildOptions options;
    std::string compiler;
    std::string commit;
    /// The hash of each rc file, by path.
    std::map<std::string, std::string> rc_files;
    /// Those whose values the record leaves out, and that are not set now.
    Strings unset_variables;

    /// A warning for each thing that is not as it was.
    Findings differences(const Build& build) const;
};

/// Fails with bad-input.
Result<RecordedBuild> parse_build_record(std::string_view text, const std::string& file, BuildOptions given);

}  // namespace tensorup
