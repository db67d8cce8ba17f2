#include <yaml-cpp/yaml.h>

#include "base/credentials.h"
#include "messages/project.h"
#include "project/project_reader.h"

namespace tensorup {
namespace {

constexpr size_t most_dependencies = 5000;
constexpr size_t longest_version = 500;

/// In conda "=1.16" and "1.16*" mean every 1.16.x, and "==1.16" means 1.16.0.
Range conda_range(const std::string& version) {
    Range range;
    for (const auto& clause : split(version, ",")) {
        const auto digits = std::min(clause.find_first_not_of("<>=!~"), clause.size());
        const auto sign = clause.substr(0, digits);
        const auto number = clause.substr(digits, clause.find_last_not_of(".*") + 1 - digits);
        const bool whole_series = sign == "=" || (clause.ends_with('*') && (sign == "==" || sign == "!="));
        const auto parsed = Version::parse(number);
        if (parsed && sign == "=" && parsed->size() >= 3) {
            range = range & Range::exactly(*parsed);
        } else {
            range = range &
                    Range::parse((sign == "=" ? "==" : sign) + number + (whole_series ? ".*" : "")).value_or(Range());
        }
    }
    return contains(version, "|") ? Range() : range;
}

/// "conda-forge::numpy=1.16.2=py37_0", "numpy >=1.16, <2" or "numpy 1.16.* py37*".
std::optional<CondaSpec> parse_conda_spec(std::string_view written) {
    const auto channel = written.rfind("::");
    const auto text = lower(trim(written.substr(channel == std::string_view::npos ? 0 : channel + 2)));
    const auto name = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_."));
    std::string version;
    for (const auto& word : split(text.substr(name.size(), text.find('[') - name.size()), " \t")) {
        const bool continues = version.empty() || contains("<>=!~,|", version.substr(version.size() - 1)) ||
                               word.starts_with(',') || word.starts_with('|');
        if (!continues) {
            break;
        }
        version += word;
    }
    for (size_t i = 1; i < version.size(); ++i) {
        if (version[i] == '=' && !contains("<>=!~,|", version.substr(i - 1, 1))) {
            version.resize(i);  // the build
        }
    }
    if (name.empty() || name.starts_with('-') ||
        version.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789<>=!~,|.*_+") != std::string::npos) {
        return std::nullopt;
    }
    if (!version.empty() && version.find_first_of("<>=!~") != 0) {
        version.insert(0, "=");
    }
    return CondaSpec{name, version, version.size() > longest_version ? Range() : conda_range(version)};
}

int yaml_line(const YAML::Node& node) {
    return node.Mark().line + 1;
}

/// Keys are matched in any letter case.
std::optional<YAML::Node> child(const YAML::Node& map, std::string_view key) {
    for (auto entry = map.begin(); map.IsMap() && entry != map.end(); ++entry) {
        if (entry->first.Scalar().size() == key.size() && lower(entry->first.Scalar()) == key) {
            return entry->second;
        }
    }
    return std::nullopt;
}

/// Anaconda's own channels and those of the GPU makers, also on a mirror. A name there is the same software as on
/// conda-forge. On any other channel it may be someone's private package.
bool is_public_channel(const std::string& channel) {
    const auto parts = split(channel.substr(0, channel.find("/label/")), "/");
    return !parts.empty() && has(Strings{"conda-forge", "nodefaults", "defaults", "default", "anaconda", "main", "free",
                                         "r", "msys2", "pro", "nvidia", "pytorch", "intel", "bioconda"},
                                 lower(parts.back()));
}

Result<> read_conda_dependency(const YAML::Node& item, const fs::path& file, ProjectReader& reader) {
    auto& project = reader.project;
    TRY(reader.count_text(item.Scalar(), file));
    if (const auto end = item.Scalar().rfind("::");
        end != std::string::npos && !is_public_channel(item.Scalar().substr(0, end))) {
        if (reader.strictness == Strictness::found) {
            return {};
        }
        return fail(not_followed(file, yaml_line(item), hide_passwords(item.Scalar()).substr(0, 200)));
    }
    const auto spec = parse_conda_spec(item.Scalar());
    const bool matters = spec && (spec->name == "python" || is_tensorflow(spec->name));
    if (!spec || spec->version.size() > longest_version || contains(item.Scalar(), "channel=") ||
        (matters && spec->range.is_any() && spec->version.find_first_not_of("=*") != std::string::npos)) {
        return fail(bad_line(file, yaml_line(item),
                             msg::project::bad_requirement({.text = hide_passwords(item.Scalar()).substr(0, 200)})));
    }
    if (spec->name == "python") {
        // The exact patch records one machine's past, and conda-forge lacks many of the old ones.
        const auto exact = spec->range.exact();
        project.python = exact ? Range::starting_with(exact->series()) : spec->range;
    } else if (is_tensorflow(spec->name)) {
        return reader.add({.name = spec->name, .specifier = spec->range.text(), .range = spec->range}, file,
                          yaml_line(item));
    } else {
        TRY(reader.count_bounds(spec->name, spec->version, file, yaml_line(item)));
        project.conda.push_back(*spec);
        project.conda.back().line = yaml_line(item);
    }
    return {};
}

Result<> check_channels(const YAML::Node& root, const fs::path& file, Project& project) {
    const auto is_python_tool = [](const CondaSpec& spec) {
        return has(Strings{"pip", "setuptools", "wheel"}, spec.name);
    };
    const bool matters = !std::all_of(project.conda.begin(), project.conda.end(), is_python_tool);
    const auto channels = child(root, "channels");
    Strings others;
    for (size_t i = 0; channels && channels->IsSequence() && i < channels->size(); ++i) {
        constexpr size_t most_channels = 50;
        const auto name = hide_passwords((*channels)[i].Scalar().substr(0, 5000)).substr(0, 200);
        if (i == most_channels || (matters && !is_public_channel(name))) {
            return fail(not_followed(file, yaml_line((*channels)[i]), "channels: " + name));
        }
        if (name != "conda-forge" && name != "nodefaults") {
            others.push_back(name);
        }
    }
    if (!others.empty()) {
        project.notes.push_back(
            note(Cause::unsupported_option, msg::project::other_channels({.channels = join(others, ", ")})));
    }
    return {};
}

}  // namespace

Result<> ProjectReader::read_environment(std::string_view text, const fs::path& file) {
    YAML::Node root;
    try {
        root = YAML::Load(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"));
    } catch (const YAML::Exception& problem) {
        // "bad file" is yaml-cpp's word for passing its limit of nesting.
        return fail(bad_line(
            file, problem.mark.line + 1,
            problem.msg == "bad file" ? msg::project::too_deep() : msg::project::not_yaml({.reason = problem.msg})));
    }
    const auto dependencies = child(root, "dependencies");
    if (!dependencies || !dependencies->IsSequence()) {
        return fail(bad_line(file, 0, msg::project::no_conda_dependencies()));
    }
    // An alias repeats a list at no cost in size, so the items are counted as they are read.
    size_t items = 0;
    for (const auto& item : *dependencies) {
        const auto pip = item.size() == 1 ? child(item, "pip") : std::nullopt;
        items += std::max<size_t>(pip ? pip->size() : 0, 1);
        if (items > most_dependencies) {
            return fail(bad_line(file, 0, msg::project::too_many_requirements({.limit = most_dependencies})));
        }
        if (item.IsScalar()) {
            TRY(read_conda_dependency(item, file, *this));
        } else if (pip && pip->IsSequence()) {
            for (const auto& line : *pip) {
                if (!line.IsScalar() && !line.IsNull()) {
                    return fail(bad_line(file, yaml_line(line), msg::project::not_a_list()));
                }
                TRY(read_line(line.Scalar(), file, yaml_line(line)));
            }
        } else if (!item.IsNull() && !(pip && pip->IsNull())) {
            return fail(bad_line(file, yaml_line(item), msg::project::not_a_list()));
        }
    }
    // Of a file that tensorup found, only the well-known packages are taken, and those come from the Python index.
    if (strictness == Strictness::found) {
        return {};
    }
    return check_channels(root, file, project);
}

}  // namespace tensorup
