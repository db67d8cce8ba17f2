#include <toml++/toml.h>

#include <utility>

#include "base/credentials.h"
#include "messages/project.h"
#include "project/package_sources.h"

namespace tensorup {
namespace {

/// One of Poetry's constraints as PEP 440 specifiers: ^1.2 allows up to the next major, ~1.2 up to the next minor.
std::string poetry_clause(const std::string& clause) {
    const bool caret = clause.starts_with('^');
    const auto version = Version::parse(clause.substr(1));
    if (version && (caret || clause.starts_with('~'))) {
        size_t fixed = caret ? 1 : std::min<size_t>(version->size(), 2);
        while (caret && fixed < version->size() && version->number(fixed - 1) == 0) {
            ++fixed;
        }
        return ">=" + version->text() + ",<" + version->next(fixed).text();
    }
    const bool has_operator = clause.find_first_of("<>!~") == 0 || clause.starts_with("==");
    if (clause == "*") {
        return "";
    }
    return has_operator ? clause : "==" + clause.substr(clause.starts_with('=') ? 1 : 0);
}

/// Of alternatives joined by ||, the last, which by custom is the newest.
std::string poetry_specifier(std::string_view constraint) {
    Strings clauses;
    std::string sign;
    for (const auto& word : split(constraint.substr(constraint.rfind('|') + 1), ", ")) {
        if (word.find_first_not_of("<>=!~^") == std::string::npos) {
            sign = word;
        } else {
            clauses.push_back(poetry_clause(std::exchange(sign, "") + word));
        }
    }
    return join(clauses, ",");
}

std::string poetry_marker(const toml::table& details) {
    Strings conditions;
    if (const auto markers = details["markers"].value<std::string>()) {
        conditions.push_back("(" + *markers + ")");
    }
    if (const auto platform = details["platform"].value<std::string>()) {
        conditions.push_back("sys_platform == '" + *platform + "'");
    }
    for (const auto& clause : split(poetry_specifier(details["python"].value_or(std::string())), ",")) {
        const auto digits = std::min(clause.find_first_not_of("<>=!~"), clause.size());
        conditions.push_back("python_full_version " + clause.substr(0, digits) + " '" + clause.substr(digits) + "'");
    }
    return conditions.empty() ? "" : " ; " + join(conditions, " and ");
}

/// The requirements-file lines for one entry of [tool.poetry.dependencies].
Strings poetry_lines(const std::string& name, const toml::node& entry) {
    if (const auto* alternatives = entry.as_array()) {
        Strings lines;
        for (const auto& alternative : *alternatives) {
            append(lines, poetry_lines(name, alternative));
        }
        return lines;
    }
    if (!entry.is_table()) {
        return {name + poetry_specifier(entry.value_or(std::string("?")))};
    }
    const auto& details = *entry.as_table();
    const auto text = [&](const char* key) { return details[key].value_or(std::string()); };
    if (details["optional"].value_or(false) && !is_tensorflow(normalize_name(name))) {
        return {};
    }
    Strings extras;
    for (size_t i = 0; details["extras"][i]; ++i) {
        extras.push_back(details["extras"][i].value_or(std::string()));
    }
    const auto location = location_in(details);
    return {name + (extras.empty() ? "" : "[" + join(extras, ",") + "]") +
            (location.empty() ? poetry_specifier(text("version")) : " @ " + location) + poetry_marker(details)};
}

Result<> read_python_range(const toml::node* node, bool poetry, const fs::path& file, Project& project) {
    if (node == nullptr) {
        return {};
    }
    const auto text = node->value_or(std::string("?"));
    const auto range = Range::parse(poetry ? poetry_specifier(text) : text);
    if (!range) {
        return fail(bad_line(file, line_of(*node), msg::project::bad_python({.text = text.substr(0, 200)})));
    }
    project.python = project.python & *range;
    return {};
}

Result<> read_list(const toml::node& list, const fs::path& file, ProjectReader& reader) {
    const auto* array = list.as_array();
    if (array == nullptr || !(array->empty() || array->is_homogeneous<std::string>())) {
        return fail(bad_line(file, line_of(list), msg::project::not_a_list()));
    }
    for (const auto& item : *array) {
        const auto& text = item.as_string()->get();
        if (!parse_requirement(text)) {
            return fail(bad_line(file, line_of(item),
                                 msg::project::bad_requirement({.text = hide_passwords(text).substr(0, 200)})));
        }
        TRY(reader.read_line(text, file, line_of(item)));
    }
    return {};
}

bool names_tensorflow(const std::vector<Requirement>& requirements) {
    return std::any_of(requirements.begin(), requirements.end(), [](const auto& r) { return is_tensorflow(r.name); });
}

/// Many projects leave TensorFlow to an extra, so that users choose between its CPU and GPU packages.
void take_tensorflow_from_extras(const toml::table& extras, const fs::path& file, Project& project) {
    for (const auto& [extra, list] : extras) {
        ProjectReader optional;
        if (!read_list(list, file, optional) ||
            std::none_of(optional.project.requirements.begin(), optional.project.requirements.end(),
                         [](const auto& r) { return is_official_tensorflow(r.name); })) {
            continue;
        }
        for (auto requirement : optional.project.requirements) {
            if (is_official_tensorflow(requirement.name) && requirement.name != "tensorflow-macos") {
                requirement.name = "tensorflow";
                project.requirements.push_back(requirement);
            }
        }
        project.notes.push_back(note(Cause::untested, msg::project::from_extra({.extra = std::string(extra)})));
        return;
    }
}

/// toml++ bounds the nesting of values but not of dotted keys, whose tables it then frees recursively.
bool has_endless_key(std::string_view text) {
    const auto lines = split_lines(text);
    return std::any_of(lines.begin(), lines.end(),
                       [](const std::string& line) { return std::count(line.begin(), line.end(), '.') > 2000; });
}

Result<toml::table> parse_project_toml(std::string_view text, const fs::path& file) {
    if (has_endless_key(text)) {
        return fail(bad_line(file, 0, msg::project::too_deep()));
    }
    try {
        return toml::parse(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"));
    } catch (const toml::parse_error& problem) {
        return fail(bad_line(file, static_cast<int>(problem.source().begin.line),
                             msg::project::not_toml({.reason = std::string(problem.description())})));
    }
}

/// A uv.toml beside the project outranks its [tool.uv].
Result<> read_sources(const toml::table& root, const fs::path& file, ProjectReader& reader) {
    const auto beside = file.parent_path() / "uv.toml";
    if (!is_file(beside)) {
        return follow_package_sources(root, root["tool"]["uv"].as_table(), file, reader);
    }
    const auto own =
        reader.load(beside).and_then([&](const std::string& text) { return parse_project_toml(text, beside); });
    TRY(own);
    auto merged = *own;
    if (const auto* table = root["tool"]["uv"].as_table()) {
        for (const auto& [key, value] : *table) {
            merged.insert(key, value);
        }
    }
    return follow_package_sources(root, &merged, file, reader);
}

}  // namespace

Result<> ProjectReader::read_pyproject(std::string_view text, const fs::path& file) {
    const auto parsed = parse_project_toml(text, file);
    TRY(parsed);
    const auto& root = *parsed;
    const auto* listed = root["project"]["dependencies"].node();
    const auto* extras = root["project"]["optional-dependencies"].as_table();
    const auto* poetry = root["tool"]["poetry"]["dependencies"].as_table();
    const auto* dynamic = root["project"]["dynamic"].as_array();
    const bool elsewhere =
        dynamic != nullptr && std::any_of(dynamic->begin(), dynamic->end(), [](const toml::node& key) {
            return key.value_or(std::string()) == "dependencies";
        });
    if (listed == nullptr && (extras == nullptr || elsewhere) && poetry == nullptr) {
        return fail(bad_line(file, 0, msg::project::no_dependencies()));
    }
    TRY(read_python_range(root["project"]["requires-python"].node(), false, file, project));
    TRY(read_python_range(root["tool"]["poetry"]["dependencies"]["python"].node(), true, file, project));
    if (listed != nullptr) {
        TRY(read_list(*listed, file, *this));
    } else if (poetry != nullptr) {
        for (const auto& [name, entry] : *poetry) {
            for (const auto& line : lower(name) == "python" ? Strings() : poetry_lines(std::string(name), entry)) {
                TRY(read_line(line, file, line_of(entry)));
            }
        }
    }
    if (extras != nullptr && !names_tensorflow(project.requirements)) {
        take_tensorflow_from_extras(*extras, file, project);
    }
    return read_sources(root, file, *this);
}

}  // namespace tensorup
