#include <toml++/toml.h>

#include <utility>

#include "base/credentials.h"
#include "messages/project.h"
#include "project/package_sources.h"
#include "project/toml_files.h"

namespace tensorup {
namespace {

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

/// The tables that projects have for tests, development and choices of hardware.
void read_groups(const toml::table& root, const fs::path& file, ProjectReader& reader) {
    const auto read_strings = [&](const toml::node* list) {
        for (size_t i = 0; list != nullptr && list->is_array() && i < list->as_array()->size(); ++i) {
            const auto& item = *list->as_array()->get(i);
            reader.read_optional(item.value_or(std::string()), file, line_of(item));
        }
    };
    const auto for_each_in = [](const toml::node_view<const toml::node>& table, const auto& take) {
        if (table.is_table()) {
            for (const auto& [name, entry] : *table.as_table()) {
                take(std::string(name), entry);
            }
        }
    };
    const auto read_poetry = [&](const std::string& name, const toml::node& entry) {
        for (const auto& line : entry.at_path("source") ? Strings() : poetry_lines(name, entry)) {
            reader.read_optional(line, file, line_of(entry));
        }
    };
    for (const char* path : {"project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies"}) {
        for_each_in(root.at_path(path), [&](const std::string&, const toml::node& list) { read_strings(&list); });
    }
    read_strings(root.at_path("tool.uv.dev-dependencies").node());
    for_each_in(root.at_path("tool.poetry.dependencies"), read_poetry);
    for_each_in(root.at_path("tool.poetry.dev-dependencies"), read_poetry);
    for_each_in(root.at_path("tool.poetry.group"), [&](const std::string&, const toml::node& group) {
        for_each_in(group.at_path("dependencies"), read_poetry);
    });
    // Such a package is not the index's.
    for_each_in(root.at_path("tool.uv.sources"), [&](const std::string& name, const toml::node&) {
        std::erase_if(reader.project.optional, [&](const Requirement& r) { return r.name == normalize_name(name); });
    });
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
    if (listed == nullptr && (extras == nullptr || elsewhere) && poetry == nullptr && strictness == Strictness::named) {
        return fail(bad_line(file, 0, msg::project::no_dependencies()));
    }
    TRY(read_python_range(root["project"]["requires-python"].node(), false, file, project));
    TRY(read_python_range(root["tool"]["poetry"]["dependencies"]["python"].node(), true, file, project));
    if (listed != nullptr) {
        TRY(read_list(*listed, file, *this));
    } else if (poetry != nullptr) {
        for (const auto& [name, entry] : *poetry) {
            const bool is_extra = entry.at_path("optional").value_or(false) && !is_tensorflow(normalize_name(name));
            for (const auto& line :
                 lower(name) == "python" || is_extra ? Strings() : poetry_lines(std::string(name), entry)) {
                TRY(read_line(line, file, line_of(entry)));
            }
        }
    }
    read_groups(root, file, *this);
    if (extras != nullptr && !names_tensorflow(project.requirements) && strictness == Strictness::named) {
        take_tensorflow_from_extras(*extras, file, project);
    }
    return read_sources(root, file, *this);
}

}  // namespace tensorup
