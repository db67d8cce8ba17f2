#pragma once

#include <map>

#include "base/strings.h"
#include "os/files.h"

namespace tensorup {

/// Tells which packages of an environment were installed since this object was made.
class NewPackages {
  public:
    explicit NewPackages(fs::path root);

    /// Those with a file that does not have the hash which their wheel lists.
    Strings damaged() const;

    /// pip and uv note the address that a package came from, tokens included, in a file that everyone can read.
    Result<> conceal_addresses() const;

  private:
    std::map<fs::path, long long> list() const;
    std::vector<fs::path> metadata_folders() const;

    fs::path root_;
    /// The time of each RECORD, by its folder.
    std::map<fs::path, long long> before_;
};

}  // namespace tensorup
