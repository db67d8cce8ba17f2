#pragma once

#include "project/project.h"

namespace tensorup {

/// Gathers a Project from files that may include each other. One source file per format implements it.
class ProjectReader {
  public:
    Result<> read_requirements(std::string_view text, const fs::path& file);
    Result<> read_pyproject(std::string_view text, const fs::path& file);
    Result<> read_environment(std::string_view text, const fs::path& file);
    Result<> read_setup_py(std::string_view text, const fs::path& file);
    Result<> read_setup_cfg(std::string_view text, const fs::path& file);
    Result<> read_pipfile(std::string_view text, const fs::path& file);
    Result<> read_pipfile_lock(std::string_view text, const fs::path& file);
    /// poetry.lock, uv.lock, pdm.lock or pylock.toml.
    Result<> read_toml_lock(std::string_view text, const fs::path& file);

    /// Adds a line to the project's optional requirements, if it is one.
    void read_optional(std::string_view line, const fs::path& file, int number);

    /// One line of a requirements file: an option, a requirement, a path or a URL.
    Result<> read_line(std::string_view raw, const fs::path& file, int number);

    /// Reads `file` within the limits of size and number.
    Result<std::string> load(const fs::path& file);

    Result<> add(Requirement requirement, const fs::path& file, int number);
    Result<> add_constraint(Requirement constraint, const fs::path& file, int number);

    /// Against the limit for a whole project. A YAML alias repeats a line at no cost in the file's size.
    Result<> count_text(std::string_view text, const fs::path& file);

    /// Against the limit for one package, all of whose bounds the planner holds against each other.
    Result<> count_bounds(const std::string& name, std::string_view bounds, const fs::path& file, int number);

    /// After the last file.
    Result<> check_hashes(const fs::path& file) const;

    Project project;
    Strictness strictness = Strictness::named;
    std::function<Result<std::string>(const fs::path& file, size_t limit)> read_file = read_text;

  private:
    Result<> read_option(std::string_view line, const fs::path& file, int number);
    Result<> read_stray_line(std::string_view text, const fs::path& file, int number);
    Result<> include(const fs::path& file, bool constraints);

    std::vector<fs::path> open_files_;
    int files_read_ = 0;
    size_t text_read_ = 0;
    /// By package.
    std::map<std::string, size_t> bounds_read_;
    bool in_constraints_ = false;
    bool requires_hashes_ = false;
};

/// A bad-input finding about one place in a project's file; line 0 is the file as a whole.
Finding bad_line(const fs::path& file, int number, const Text& why);

/// The refusal of a setting that decides what gets installed, and that tensorup cannot follow.
Finding not_followed(const fs::path& file, int number, const std::string& setting);

}  // namespace tensorup
