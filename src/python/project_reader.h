#pragma once

#include "python/project.h"

namespace tensorup {

/// Gathers a Project from files that may include each other. One source file per format implements it.
class ProjectReader {
  public:
    Result<> read_requirements(std::string_view text, const fs::path& file);
    Result<> read_pyproject(std::string_view text, const fs::path& file);
    Result<> read_environment(std::string_view text, const fs::path& file);

    /// One line of a requirements file: an option, a requirement, a path or a URL.
    Result<> read_line(std::string_view raw, const fs::path& file, int number);

    /// Reads `file` within the limits of size and number.
    Result<std::string> load(const fs::path& file);

    Project project;
    std::function<Result<std::string>(const fs::path& file, size_t limit)> read_file = read_text;

  private:
    Result<> read_option(std::string_view line, const fs::path& file, int number);
    Result<> include(const fs::path& file, bool constraints);
    Result<> add(Requirement requirement, const fs::path& file, int number);

    std::vector<fs::path> open_files_;
    int files_read_ = 0;
    bool in_constraints_ = false;
};

/// A bad-input finding about one place in a project's file; line 0 is the file as a whole.
Finding bad_line(const fs::path& file, int number, const Text& why);

}  // namespace tensorup
