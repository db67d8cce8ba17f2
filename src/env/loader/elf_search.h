#pragma once

#include "env/loader/loader.h"

namespace tensorup {

/// glibc's ld.so: RPATH up the chain of requesters, LD_LIBRARY_PATH, RUNPATH, the cache, the default folders.
class ElfSearch : public SearchRules {
  public:
    /// With this machine's cache. `program` is what $ORIGIN means in `library_path`.
    ElfSearch(const std::string& library_path, const fs::path& program);

    /// Notes a library that the process has loaded, which then answers to its own name wherever it lies. Gives that
    /// name; nothing for a file that has none.
    std::optional<std::string> add_loaded(const fs::path& file);

    std::string key(const std::string& name) const override { return name; }
    bool is_given(const std::string& name) const override { return has(given, name); }
    bool is_assumed_present(const std::string& /*name*/) const override { return false; }
    bool is_trusted(const fs::path& /*file*/) const override { return false; }
    std::vector<fs::path> candidates(const std::string& name, const Library* requester) const override;

    Strings given;
    /// Searched before all else, as the CUDA hook does by loading its libraries first.
    std::vector<fs::path> first;

  private:
    std::map<std::string, std::string> cache_;
    std::vector<fs::path> library_path_;
    std::map<std::string, fs::path> loaded_;
};

}  // namespace tensorup
