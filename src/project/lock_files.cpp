// Pipfile, and the lock files of pipenv, Poetry, PDM and uv, and pylock.toml.

#include <nlohmann/json.hpp>

#include "base/credentials.h"
#include "messages/project.h"
#include "project/package_sources.h"
#include "project/toml_files.h"

namespace tensorup {
namespace {

/// These files name the default index even when nobody chose it, and that must not replace the user's mirror.
bool is_default_index(std::string_view url) {
    const auto parts = split(url, "/");
    return parts.size() > 1 && parts[1].starts_with("pypi.") && has(Strings{"org", "python.org"}, parts[1].substr(5));
}

/// With several, each package could come from any of them.
Result<> follow_only_source(const Strings& urls, const fs::path& file, Project& project) {
    if (std::all_of(urls.begin(), urls.end(), is_default_index)) {
        return {};
    }
    if (urls.size() > 1 || !contains(urls[0], "://") || urls[0].find_first_of(" \t\r\n$") != std::string::npos) {
        return fail(not_followed(file, 0, "source"));
    }
    project.index.set("index-url", urls[0]);
    return {};
}

/// pipenv's table for one package, with Poetry's names for its keys.
toml::table in_poetry_form(const toml::node& entry) {
    if (!entry.is_table()) {
        return toml::table{{"version", entry.value_or(std::string("?"))}};
    }
    auto details = *entry.as_table();
    for (const auto& [from, to] : {std::pair{"ref", "rev"}, {"file", "url"}}) {
        if (const auto value = details[from].value<std::string>()) {
            details.insert(to, *value);
        }
    }
    return details;
}

/// The index of a locked package; empty for the default one, and nothing if it comes from a folder, a file or git.
std::optional<std::string> index_of_locked(const toml::table& package) {
    const auto text = [&](const char* path) { return package.at_path(path).value_or(std::string()); };
    const auto url =
        text("index") + text("source.registry") + (text("source.type") == "legacy" ? text("source.url") : "");
    for (const char* key : {"source", "vcs", "directory", "archive", "git", "path", "url"}) {
        if (url.empty() && package.contains(key)) {
            return std::nullopt;
        }
    }
    return is_default_index(url) ? "" : url;
}

}  // namespace

Result<> ProjectReader::read_pipfile(std::string_view text, const fs::path& file) {
    const auto root = parse_project_toml(text, file);
    TRY(root);
    Strings urls;
    for (size_t i = 0; (*root)["source"][i]; ++i) {
        urls.push_back((*root)["source"][i]["url"].value_or(std::string()));
    }
    TRY(follow_only_source(urls, file, project));
    project.python =
        Range::parse_loose((*root)["requires"]["python_version"].value_or(std::string())).value_or(Range());
    const toml::table none;
    for (const std::string_view group : {"packages", "dev-packages"}) {
        for (const auto& [name, entry] : (*root)[group].is_table() ? *(*root)[group].as_table() : none) {
            const auto line = poetry_lines(std::string(name), in_poetry_form(entry)).at(0);
            if (group == "packages") {
                TRY(read_line(line, file, line_of(entry)));
            } else {
                read_optional(line, file, line_of(entry));
            }
        }
    }
    return {};
}

Result<> ProjectReader::read_pipfile_lock(std::string_view text, const fs::path& file) {
    using Json = nlohmann::json;
    try {
        const auto root = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) { return depth < 20; });
        Strings urls;
        for (const auto& source : root.value(Json::json_pointer("/_meta/sources"), Json::array())) {
            urls.push_back(source.at("url"));
        }
        TRY(follow_only_source(urls, file, project));
        for (const auto& [name, details] : root.at("default").items()) {
            const auto markers = details.value("markers", "");
            if (details.contains("version")) {
                TRY(read_line(name + details.value("version", "") + (markers.empty() ? "" : " ; " + markers), file, 0));
            }
        }
    } catch (const Json::exception&) {
        return fail(bad_line(file, 0, msg::project::not_a_lock()));
    }
    return {};
}

Result<> ProjectReader::read_toml_lock(std::string_view text, const fs::path& file) {
    const auto root = parse_project_toml(text, file);
    TRY(root);
    const auto* packages = (*root)[root->contains("packages") ? "packages" : "package"].as_array();
    if (packages == nullptr || !(packages->empty() || packages->is_array_of_tables())) {
        return fail(bad_line(file, 0, msg::project::not_a_lock()));
    }
    project.python = Range::parse((*root)["requires-python"].value_or(std::string())).value_or(Range());
    // A lock for several Pythons may hold a package several times.
    std::map<std::string, std::pair<Versions, const toml::table*>> locked;
    for (const auto& node : *packages) {
        const auto& package = *node.as_table();
        const auto version = Version::parse(package["version"].value_or(std::string()));
        const auto index = index_of_locked(package);
        if (index && !index->empty() && strictness == Strictness::named) {
            return fail(not_followed(file, line_of(package), hide_passwords(*index).substr(0, 200)));
        }
        if (version && index == "") {
            auto& [versions, table] = locked[package["name"].value_or(std::string())];
            versions.push_back(*version);
            table = &package;
        }
    }
    for (const auto& [name, entry] : locked) {
        const auto& [versions, table] = entry;
        const auto [lowest, highest] = std::minmax_element(versions.begin(), versions.end());
        const auto marker = versions.size() == 1 ? (*table)["marker"].value_or(std::string()) : "";
        const auto line = name + (*lowest == *highest ? "==" : ">=" + lowest->text() + ",<=") + highest->text() +
                          (marker.empty() || contains(marker, "extra") ? "" : " ; " + marker);
        if (!parse_requirement(line)) {
            return fail(bad_line(file, line_of(*table), msg::project::not_a_lock()));
        }
        TRY(read_line(line, file, line_of(*table)));
    }
    return {};
}

}  // namespace tensorup
