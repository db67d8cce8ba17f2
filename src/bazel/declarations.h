#pragma once

#include <functional>
#include <map>

#include "base/platform.h"
#include "base/strings.h"
#include "os/files.h"

namespace tensorup {

/// A file that Bazel downloads and can take from its repository cache.
struct Archive {
    enum class Origin { checkout, nested, bazel, asked };

    /// The repository that it is for. One repository may have several.
    std::string name;
    std::string sha256;
    Strings urls;
    /// What the rule gives as its canonical id, if anything.
    std::string canonical_id;
    Origin origin = Origin::checkout;
    /// The file and line that declare it.
    std::string place;
    /// Whether its content is read to find more.
    bool is_read = false;
};

/// Something that may hide a download, or a download that Bazel cannot take from a cache.
struct Unresolved {
    enum class Kind {
        waiting,    ///< It is inside an archive that is not here yet.
        generated,  ///< A program writes it, or decides it.
        uncached,   ///< It has no SHA-256, or comes by git.
        failed,     ///< It is wrong, missing, or past a limit.
    };

    Kind kind;
    std::string name;
    std::string place;
    Text reason;
};

struct Declarations {
    /// Leaves out what is there already.
    void add(Archive archive);
    void add(Unresolved item);
    void add(const Declarations& more);

    std::vector<Archive> archives;
    std::vector<Unresolved> unresolved;
    /// The requirements files that Bazel hands to pip, by label, and the Python that it gets for that.
    std::map<std::string, std::string> python_locks;
    std::string python_version;
    /// WORKSPACE or MODULE.bazel itself is not Starlark.
    bool is_unreadable = false;
};

/// Text files by their path, with forward slashes.
using TextFiles = std::map<std::string, std::string>;

/// Whether a file inside an archive can matter to finding more archives. No other is ever asked for.
bool may_declare(std::string_view path);

/// The downloads that are at hand, by SHA-256. What is not there yet gives null or nothing.
class Contents {
  public:
    virtual ~Contents() = default;

    /// Those members of an archive that pass may_declare. They live as long as this does.
    virtual Result<const TextFiles*> members(const std::string& sha256) = 0;
    virtual std::optional<std::string> text(const std::string& sha256) = 0;
};

/// All that the outcome of reading a checkout depends on, besides Contents.
struct WorkspaceInputs {
    fs::path checkout;
    /// What repository rules see.
    std::map<std::string, std::string> variables;
    Os os = Os::linux;
    std::string arch = "x86_64";
    /// What `python3 --version` would say; may be empty.
    std::string system_python;
    std::string bazel_version;
    /// Bazel's embedded files, with the parts of its default WORKSPACE; null when that Bazel is not at hand.
    const TextFiles* bazel_files = nullptr;
    bool use_workspace = true;
    bool use_modules = false;
    /// Repositories that are taken from these folders, whatever declares them.
    std::map<std::string, fs::path> overrides;
};

bool is_sha256(std::string_view text);

/// In hexadecimal, from that or from the form "sha256-BASE64". Empty for anything else.
std::string sha256_of_checksum(std::string_view checksum);

/// What follows the last slash.
std::string file_name_of(std::string_view url);

}  // namespace tensorup
