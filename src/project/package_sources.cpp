#include "project/package_sources.h"

#include <set>
#include "os/secrets.h"

namespace tensorup {
namespace {

std::string text_of(const toml::table& table, std::string_view key) {
    return table[key].value_or(std::string());
}

/// The tables of an array of tables, or the one table.
std::vector<const toml::table*> tables_in(const toml::node* node) {
    std::vector<const toml::table*> tables;
    if (node != nullptr && node->is_table()) {
        tables.push_back(node->as_table());
    }
    for (size_t i = 0; node != nullptr && node->is_array() && i < node->as_array()->size(); ++i) {
        append(tables, tables_in(node->as_array()->get(i)));
    }
    return tables;
}

class SourceReader {
  public:
    SourceReader(const fs::path& file, ProjectReader& reader) : file_(file), reader_(reader) {}

    Result<> read_uv(const toml::table& uv) {
        // These bear on development, on uv's lock file and cache, or on building the project itself.
        const Strings harmless = {
            "add-bounds", "build-backend", "cache-dir", "cache-keys", "check-url", "compile-bytecode",
            "concurrent-builds", "concurrent-downloads", "concurrent-installs", "conflicts", "default-groups",
            "dependency-groups", "dev-dependencies", "environments", "link-mode", "managed", "native-tls", "package",
            "preview", "publish-url", "python-downloads", "python-install-mirror", "python-preference",
            "required-environments", "required-version", "trusted-publishing", "workspace",
            // Read below.
            "constraint-dependencies", "extra-index-url", "index", "index-url", "sources"};
        TRY(only_keys(uv, harmless, "tool.uv."));
        for (const auto* index : tables_in(uv.get("index"))) {
            const bool is_default = (*index)["default"].value_or(false);
            const bool is_explicit = (*index)["explicit"].value_or(false);
            if ((is_default && is_explicit) || index->contains("format")) {
                return refuse(*index, "tool.uv.index");
            }
            if (!is_explicit) {
                TRY(add_index(*index, is_default));
            }
        }
        for (size_t i = 0; uv["extra-index-url"][i]; ++i) {
            index().preferred_index_urls.push_back(conceal_url(uv["extra-index-url"][i].value_or(std::string())));
        }
        if (uv.contains("index-url")) {
            index().set("index-url", text_of(uv, "index-url"));
        }
        for (size_t i = 0; uv["constraint-dependencies"][i]; ++i) {
            const auto& item = *uv["constraint-dependencies"][i].node();
            const auto constraint = parse_requirement(item.value_or(std::string()));
            if (!constraint || !constraint->location.empty()) {
                return refuse(item, "tool.uv.constraint-dependencies");
            }
            TRY(reader_.add_constraint(*constraint, file_, line_of(item)));
        }
        return {};
    }

    Result<> read_uv_sources(const toml::table& sources) {
        for (const auto& [name, entry] : sources) {
            const auto setting = "tool.uv.sources." + std::string(name);
            // uv applies a source only to a package that the project itself names.
            if (!is_required(name)) {
                continue;
            }
            const auto tables = tables_in(&entry);
            if (tables.size() != 1) {
                return refuse(entry, setting);
            }
            TRY(only_keys(*tables[0],
                          {"branch", "editable", "git", "index", "path", "rev", "subdirectory", "tag", "url"},
                          setting + "."));
            TRY(check_index(*tables[0], "index", setting));
            TRY(relocate(name, *tables[0], (*tables[0])["editable"].value_or(false)));
        }
        return {};
    }

    /// A primary source takes the place of PyPI, unless PyPI is listed too.
    Result<> read_poetry_sources(const toml::node* sources) {
        std::vector<const toml::table*> primary;
        for (const auto* source : tables_in(sources)) {
            const auto priority = (*source)["priority"].value_or(std::string("primary"));
            if ((priority == "primary" || priority == "default") && !(*source)["secondary"].value_or(false)) {
                primary.push_back(source);
            } else if (priority != "explicit") {
                return refuse(*source, "tool.poetry.source.priority");
            }
        }
        for (const auto* source : primary) {
            if (source->contains("url")) {
                TRY(add_index(*source, source == primary.back()));
            } else if (source != primary.back()) {
                return refuse(*source, "tool.poetry.source");
            }
        }
        return {};
    }

    /// Beside [project], Poetry's own table only says more about the same packages.
    Result<> read_poetry_dependencies(const toml::table& dependencies, bool beside_project) {
        for (const auto& [name, entry] : dependencies) {
            const auto setting = "tool.poetry.dependencies." + std::string(name);
            const auto tables = is_required(name) ? tables_in(&entry) : std::vector<const toml::table*>();
            for (const auto* details : tables) {
                TRY(only_keys(*details,
                              {"allow-prereleases", "branch", "develop", "extras", "git", "markers", "optional", "path",
                               "platform", "python", "rev", "source", "subdirectory", "tag", "url", "version"},
                              setting + "."));
                TRY(check_index(*details, "source", setting));
                if (tables.size() == 1) {
                    TRY(relocate(name, *details, (*details)["develop"].value_or(false)));
                } else if (beside_project) {
                    return refuse(entry, setting);
                }
            }
        }
        return {};
    }

    /// Only a mirror in place of the default index, which has this name.
    Result<> read_mirror(const toml::node* sources, const std::string& setting, const std::string& default_name) {
        for (const auto* source : tables_in(sources)) {
            if (text_of(*source, "name") != default_name || source->contains("type")) {
                return refuse(*source, setting);
            }
            TRY(add_index(*source, true));
        }
        return {};
    }

    tl::unexpected<Finding> refuse(const toml::node& node, const std::string& setting) const {
        return fail(not_followed(file_, line_of(node), setting.substr(0, 200)));
    }

  private:
    IndexSettings& index() { return reader_.project.index; }

    bool is_required(std::string_view name) {
        if (required_.empty()) {
            for (const auto& requirement : reader_.project.requirements) {
                required_.insert(requirement.name);
            }
        }
        return required_.contains(normalize_name(name));
    }

    Result<> only_keys(const toml::table& table, const Strings& known, const std::string& prefix) const {
        for (const auto& [key, value] : table) {
            if (!has(known, key.str())) {
                return refuse(value, prefix + std::string(key));
            }
        }
        return {};
    }

    Result<> add_index(const toml::table& table, bool is_default) {
        const auto url = text_of(table, "url");
        if (!contains(url, "://") || url.find_first_of(" \t\r\n") != std::string::npos) {
            return refuse(table, "url = " + hide_passwords(url));
        }
        if (is_default) {
            index().set("index-url", url);
        } else {
            index().preferred_index_urls.push_back(conceal_url(url));
        }
        named_[lower(text_of(table, "name"))] = conceal_url(url);
        return {};
    }

    /// An installer cannot be told an index for one package, but it is the same where that index is asked first.
    Result<> check_index(const toml::table& details, const char* key, const std::string& setting) {
        const auto name = lower(text_of(details, key));
        const auto& preferred = index().preferred_index_urls;
        const auto first = preferred.empty() ? index().index_url : preferred.front();
        const bool is_first = named_.contains(name) ? named_.at(name) == first : name == "pypi" && first.empty();
        if (name.empty() || is_first) {
            return {};
        }
        return refuse(details, setting + "." + key);
    }

    Result<> relocate(std::string_view name, const toml::table& details, bool editable) {
        const auto location = location_in(details);
        if (location.empty()) {
            return {};
        }
        // As a line, so that it gets the checks and the placeholders of one.
        ProjectReader one;
        TRY(one.read_line(std::string(name) + " @ " + location, file_, line_of(details)));
        if (one.project.requirements.size() != 1 || !one.project.requirements[0].marker.empty()) {
            return refuse(details, std::string(name));
        }
        const auto& source = one.project.requirements[0];
        for (auto& requirement : reader_.project.requirements) {
            if (requirement.name == source.name) {
                requirement.location = source.location;
                requirement.editable = editable && details.contains("path") && requirement.marker.empty();
            }
        }
        return {};
    }

    const fs::path& file_;
    ProjectReader& reader_;
    std::set<std::string> required_;
    /// The addresses of the indexes in use, by name.
    std::map<std::string, std::string> named_;
};

}  // namespace

int line_of(const toml::node& node) {
    return static_cast<int>(node.source().begin.line);
}

std::string location_in(const toml::table& details) {
    auto location = text_of(details, "url") + text_of(details, "path");
    if (auto git = text_of(details, "git"); !git.empty()) {
        // git@host:owner/repo
        if (!contains(git, "://")) {
            git = "ssh://" + replace_all(git, ":", "/");
        }
        const auto revision = text_of(details, "rev") + text_of(details, "tag") + text_of(details, "branch");
        location = (git.starts_with("git+") ? "" : "git+") + git + (revision.empty() ? "" : "@" + revision);
    }
    const auto folder = text_of(details, "subdirectory");
    return location.empty() || folder.empty() ? location : location + "#subdirectory=" + folder;
}

Result<> follow_package_sources(const toml::table& root, const toml::table* uv, const fs::path& file,
                                ProjectReader& reader) {
    SourceReader sources(file, reader);
    const auto tool = root["tool"];
    if (uv != nullptr) {
        TRY(sources.read_uv(*uv));
    }
    if (const auto* table = tool["uv"]["sources"].as_table()) {
        TRY(sources.read_uv_sources(*table));
    }
    TRY(sources.read_poetry_sources(tool["poetry"]["source"].node()));
    if (const auto* table = tool["poetry"]["dependencies"].as_table()) {
        TRY(sources.read_poetry_dependencies(*table, root["project"]["dependencies"].is_array()));
    }
    TRY(sources.read_mirror(tool["pdm"]["source"].node(), "tool.pdm.source", "pypi"));
    TRY(sources.read_mirror(tool["rye"]["sources"].node(), "tool.rye.sources", "default"));
    for (const char* setting :
         {"tool.pdm.resolution.overrides", "tool.pdm.resolution.excludes", "tool.rye.excluded-dependencies",
          "tool.pixi.pypi-options", "tool.pixi.dependencies", "tool.pixi.pypi-dependencies"}) {
        if (const auto* node = root.at_path(setting).node()) {
            return sources.refuse(*node, setting);
        }
    }
    return {};
}

}  // namespace tensorup
