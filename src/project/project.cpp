#include "messages/project.h"
#include <utility>
#include "project/project_reader.h"
#include "python/marker.h"

namespace tensorup {
namespace {

constexpr size_t largest_project_file = 4U << 20U;
constexpr int most_files = 100;
constexpr size_t most_requirements = 5000;
constexpr size_t most_text = 8U << 20U;
constexpr size_t most_bounds = 100;

}  // namespace

Text origin_words(const Origin& origin) {
    if (origin.line == 0) {
        return origin.file;
    }
    return origin.file.ends_with(".ipynb") ? msg::project::cell({.cell = origin.line, .file = origin.file})
                                           : msg::project::line({.file = origin.file, .line = origin.line});
}

Finding bad_line(const fs::path& file, int number, const Text& why) {
    return error(Cause::bad_input, msg::project::problem({.where = origin_words({to_utf8(file), number}), .why = why}));
}

Finding not_followed(const fs::path& file, int number, const std::string& setting) {
    return bad_line(file, number, msg::project::not_followed({.setting = setting}))
        .with_fix(msg::project::not_followed_fix());
}

Result<> ProjectReader::count_text(std::string_view text, const fs::path& file) {
    text_read_ += text.size();
    if (text_read_ > most_text) {
        return fail(bad_line(file, 0, msg::project::too_much_text({.megabytes = most_text >> 20U})));
    }
    return {};
}

Result<> ProjectReader::count_bounds(const std::string& name, std::string_view bounds, const fs::path& file,
                                     int number) {
    auto& count = bounds_read_[is_tensorflow(name) ? "tensorflow" : name];
    count += std::count(bounds.begin(), bounds.end(), ',') + 1;
    if (count > most_bounds && !name.empty()) {
        return fail(bad_line(file, number, msg::project::too_many_bounds({.limit = most_bounds, .package = name})));
    }
    return {};
}

Result<> ProjectReader::check_hashes(const fs::path& file) const {
    for (const auto& requirement : project.requirements) {
        if (requires_hashes_ && requirement.hashes.empty()) {
            return fail(bad_line(file, 0, msg::project::no_hash({.text = requirement.line()})));
        }
    }
    return {};
}

Result<std::string> ProjectReader::load(const fs::path& file) {
    if (++files_read_ > most_files) {
        return fail(bad_line(file, 0, msg::project::too_many_files({.limit = most_files})));
    }
    // Text copied from a web page has no-break and zero-width spaces.
    return read_file(file, largest_project_file).map([](const std::string& text) {
        return replace_all(replace_all(text, "\u00A0", " "), "\u200B", "");
    });
}

Result<> ProjectReader::add(Requirement requirement, const fs::path& file, int number) {
    constexpr size_t longest_marker = 2000;
    if (requirement.marker.size() > longest_marker || !marker_holds(requirement.marker, Os::linux, Version("3.0"))) {
        return fail(bad_line(file, number, msg::project::bad_marker({.marker = requirement.marker.substr(0, 200)})));
    }
    auto& list = in_constraints_ ? project.constraints : project.requirements;
    if (list.size() == most_requirements) {
        return fail(bad_line(file, number, msg::project::too_many_requirements({.limit = most_requirements})));
    }
    TRY(count_bounds(requirement.name, requirement.specifier, file, number));
    requirement.origin = {to_utf8(file), number};
    list.push_back(std::move(requirement));
    return {};
}

void ProjectReader::read_optional(std::string_view line, const fs::path& file, int number) {
    ProjectReader one;
    if (project.optional.size() < most_requirements && parse_requirement(line) && one.read_line(line, file, number)) {
        append(project.optional, one.project.requirements);
    }
}

Result<> ProjectReader::add_constraint(Requirement constraint, const fs::path& file, int number) {
    const bool outer = std::exchange(in_constraints_, true);
    auto added = add(std::move(constraint), file, number);
    in_constraints_ = outer;
    return added;
}

Result<Project> read_project(const fs::path& file, Strictness strictness) {
    ProjectReader reader;
    reader.strictness = strictness;
    reader.project.file = to_utf8(file);
    const auto text = reader.load(file);
    TRY(text);
    const auto name = lower(to_utf8(file.filename()));
    // Notepad adds .txt to a name without showing it.
    const auto ends_with = [&](const std::string& ending) {
        return name.ends_with(ending) || name.ends_with(ending + ".txt");
    };
    if (name == "pipfile.lock") {
        TRY(reader.read_pipfile_lock(*text, file));
    } else if (name.starts_with("pylock.") || has(Strings{"poetry.lock", "uv.lock", "pdm.lock"}, name)) {
        TRY(reader.read_toml_lock(*text, file));
    } else if (ends_with(".toml")) {
        TRY(reader.read_pyproject(*text, file));
    } else if (ends_with(".yml") || ends_with(".yaml")) {
        TRY(reader.read_environment(*text, file));
    } else if (name == "setup.py") {
        TRY(reader.read_setup_py(*text, file));
    } else if (name == "setup.cfg") {
        TRY(reader.read_setup_cfg(*text, file));
    } else if (name == "pipfile") {
        TRY(reader.read_pipfile(*text, file));
    } else {
        TRY(reader.read_requirements(*text, file));
    }
    TRY(reader.check_hashes(file));
    auto& project = reader.project;
    if (project.requirements.empty() && project.conda.empty() && strictness == Strictness::named) {
        project.notes.push_back(bad_line(file, 0, msg::project::empty()).as(Severity::warning));
    }
    return project;
}

}  // namespace tensorup
