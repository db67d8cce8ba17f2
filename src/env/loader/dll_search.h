#pragma once

#include "env/loader/loader.h"

namespace tensorup {

/// What a Windows process's searches have in common.
struct WindowsPlaces {
    fs::path application;
    /// C:\Windows. Empty when the files are read on another system, and its DLLs have to be taken on trust.
    fs::path windows;
    std::vector<fs::path> path;
    /// By os.add_dll_directory.
    std::vector<fs::path> added;
    /// In lower case: always taken from System32.
    Strings known_dlls;
    /// Windows 10 resolves every api-ms-* name by itself.
    bool has_api_sets = true;
    /// Whether a DLL of this name, in lower case, is there even if no file shows it.
    std::function<bool(const std::string& name)> assumed_present;
};

/// This machine's Windows folder, known DLLs and PATH. On Linux, only PATH.
WindowsPlaces windows_places();

/// One of the orders in which Windows looks for a DLL and for those that it needs.
class DllSearch : public SearchRules {
  public:
    enum class Order {
        /// A program's own imports, and a bare name given to LoadLibrary: the program's folder, Windows', PATH.
        standard,
        /// An extension before Python 3.8: its own folder in place of the program's.
        altered,
        /// An extension, and ctypes, from Python 3.8: its own folder, the program's, added ones, System32. No PATH.
        safe,
    };

    /// `own` is the folder of the DLL that is being loaded by its path, if one is.
    DllSearch(const WindowsPlaces& places, Order order, const fs::path& own = {});

    std::string key(const std::string& name) const override { return lower(name); }
    bool is_given(const std::string& name) const override;
    bool is_assumed_present(const std::string& name) const override {
        return places_.assumed_present && places_.assumed_present(lower(name));
    }
    bool is_trusted(const fs::path& file) const override;
    std::vector<fs::path> candidates(const std::string& name, const Library* requester) const override;

    /// Searched before all else, as the CUDA hook does by loading its DLLs first.
    std::vector<fs::path> first;

  private:
    const WindowsPlaces& places_;
    std::vector<fs::path> folders_;
};

}  // namespace tensorup
