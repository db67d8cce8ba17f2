#pragma once

#include <deque>
#include <map>

#include "binary/binary.h"
#include "os/mapped_file.h"

namespace tensorup {

struct Library {
    fs::path path;
    MappedFile file;
    Binary binary;
    /// What first asked for it.
    const Library* parent = nullptr;
};

/// Something that the real loader would refuse.
struct LoadFailure {
    enum class Kind { not_found, damaged, lacks_symbols };

    Kind kind = Kind::not_found;
    std::string name;
    const Library* wanted_by = nullptr;
    /// It was asked for by its path, as a Python module is, and not searched for.
    bool by_path = false;
    /// In the loader's order.
    std::vector<fs::path> looked_in;
    /// Files of that name that were passed over, being for another architecture.
    std::vector<std::pair<fs::path, std::string>> other_arch;
    /// The file that was found, and what is wrong with it.
    fs::path found;
    std::optional<Text> damage;
    Strings symbols;
};

/// Where one system's loader looks.
class SearchRules {
  public:
    virtual ~SearchRules() = default;

    /// The one spelling of a name.
    virtual std::string key(const std::string& name) const = 0;

    /// Whether the system supplies this library in a way that files here do not show.
    virtual bool is_given(const std::string& name) const = 0;

    /// Whether to take it on trust that the system has this library, where the search finds none that fits.
    virtual bool is_assumed_present(const std::string& name) const = 0;

    /// Whether to leave this library's own imports and exports unchecked.
    virtual bool is_trusted(const fs::path& file) const = 0;

    /// The files that would be tried, in order.
    virtual std::vector<fs::path> candidates(const std::string& name, const Library* requester) const = 0;
};

/// One process's libraries, loaded in a simulation: each name once, breadth first, as both loaders do.
class Loader {
  public:
    /// `arch` is the process's.
    Loader(const SearchRules& rules, std::string arch) : rules_(&rules), arch_(std::move(arch)) {}

    /// For what is loaded from here on.
    void use(const SearchRules& rules) { rules_ = &rules; }

    /// Each loads what the library needs too. Nothing when it cannot be loaded itself, or is given.
    const Library* load_file(const fs::path& file, const Library* parent = nullptr);
    const Library* load_name(const std::string& name, const Library* requester);

    const std::deque<Library>& libraries() const { return libraries_; }

    /// Those since the last call, in the order that they were met.
    std::vector<LoadFailure> take_failures() { return std::exchange(failures_, {}); }

  private:
    const Library* resolve(LoadFailure failure, const std::vector<fs::path>& files);
    const Library* resolve_name(const std::string& name, const Library* requester);
    void check_symbols(const Import& import, const Library& user, const Library& provider);
    void follow_imports();

    const SearchRules* rules_;
    std::string arch_;
    std::deque<Library> libraries_;
    size_t followed_ = 0;
    std::map<std::string, const Library*> by_name_;
    std::map<std::string, const Library*> by_file_;
    std::vector<LoadFailure> failures_;
};

}  // namespace tensorup
