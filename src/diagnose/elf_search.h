#pragma once

#include "diagnose/loader.h"

namespace tensorup {

/// glibc's ld.so: RPATH up the chain of requesters, LD_LIBRARY_PATH, RUNPATH, the cache, the default folders.
class ElfSearch : public SearchRules {
  public:
    /// With this machine's cache and this process's variables.
    ElfSearch();

    std::string key(const std::string& name) const override { return name; }
    bool is_given(const std::string& name) const override { return has(given, name); }
    bool is_trusted(const fs::path& /*file*/) const override { return false; }
    std::vector<fs::path> candidates(const std::string& name, const Library* requester) const override;

    Strings given;
    /// Searched before all else, as the CUDA hook does by loading its libraries first.
    std::vector<fs::path> first;

  private:
    std::map<std::string, std::string> cache_;
    std::vector<fs::path> library_path_;
};

}  // namespace tensorup
