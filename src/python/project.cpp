#include "python/marker.h"
#include "python/project_reader.h"

namespace tensorup {
namespace {

constexpr size_t largest_project_file = 4U << 20U;
constexpr int most_files = 100;
constexpr size_t most_requirements = 5000;

}  // namespace

Finding bad_line(const fs::path& file, int number, const Text& why) {
    const auto where =
        number > 0 ? say("project.line", {{"file", to_utf8(file)}, {"line", number}}) : Text(to_utf8(file));
    return error(cause::bad_input, say("project.problem", {{"where", where}, {"why", why}}));
}

Result<std::string> ProjectReader::load(const fs::path& file) {
    if (++files_read_ > most_files) {
        return fail(bad_line(file, 0, say("project.too-many-files", {{"limit", most_files}})));
    }
    // Text copied from a web page has no-break and zero-width spaces.
    return read_file(file, largest_project_file).map([](const std::string& text) {
        return replace_all(replace_all(text, "\u00A0", " "), "\u200B", "");
    });
}

Result<> ProjectReader::add(Requirement requirement, const fs::path& file, int number) {
    if (!marker_holds(requirement.marker, Os::linux, Version("3.0"))) {
        return fail(bad_line(file, number, say("project.bad-marker", {{"marker", requirement.marker.substr(0, 200)}})));
    }
    auto& list = in_constraints_ ? project.constraints : project.requirements;
    if (list.size() == most_requirements) {
        return fail(bad_line(file, number, say("project.too-many-requirements", {{"limit", most_requirements}})));
    }
    list.push_back(std::move(requirement));
    return {};
}

Result<Project> read_project(const fs::path& file) {
    ProjectReader reader;
    reader.project.file = to_utf8(file);
    const auto text = reader.load(file);
    TRY(text);
    const auto name = lower(to_utf8(file.filename()));
    // Notepad adds .txt to a name without showing it.
    const auto ends_with = [&](const std::string& ending) {
        return name.ends_with(ending) || name.ends_with(ending + ".txt");
    };
    if (ends_with(".toml")) {
        TRY(reader.read_pyproject(*text, file));
    } else if (ends_with(".yml") || ends_with(".yaml")) {
        TRY(reader.read_environment(*text, file));
    } else if (has(Strings{"setup.py", "setup.cfg", "pipfile", "pipfile.lock", "poetry.lock", "uv.lock"}, name)) {
        return fail(bad_line(file, 0, say("project.other-format")));
    } else {
        TRY(reader.read_requirements(*text, file));
    }
    auto& project = reader.project;
    if (project.requirements.empty() && project.conda.empty()) {
        project.notes.push_back(bad_line(file, 0, say("project.empty")).as(Severity::warning));
    }
    return project;
}

}  // namespace tensorup
