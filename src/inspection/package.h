#pragma once

#include <map>

#include "binary/zip.h"
#include "os/mapped_file.h"

namespace tensorup {

/// The files of a wheel, of a folder, or the one file that was named. Nothing is written to disk.
class Package {
  public:
    enum class Kind { file, wheel, folder };

    struct File {
        /// Below the package, with forward slashes.
        std::string path;
        uint64_t size = 0;
        std::optional<ZipMember> member;
    };

    /// Fails with bad-input.
    static Result<Package> open(const fs::path& location);

    Kind kind() const { return kind_; }
    /// Absolute.
    const fs::path& location() const { return location_; }
    const std::vector<File>& files() const { return files_; }
    /// The file names of a folder's links, each with the name of the file that it leads to.
    const std::map<std::string, std::string>& links() const { return links_; }

    /// For messages.
    std::string name_of(const File& file) const;

    // These two may be called from several threads.
    Result<Content> read(const File& file) const;
    bool starts_like_a_binary(const File& file) const;

    /// A text file of up to 4 MB; nothing when it is not there or cannot be read.
    std::optional<std::string> text(const std::string& path) const;

  private:
    void add_folder(const fs::path& folder, const std::string& prefix, std::vector<File>& linked);
    void add_linked(const std::vector<File>& linked);

    Kind kind_ = Kind::file;
    fs::path location_;
    MappedFile whole_;
    std::vector<File> files_;
    std::map<std::string, std::string> links_;
};

/// What follows the last slash.
std::string last_part(std::string_view path);

}  // namespace tensorup
