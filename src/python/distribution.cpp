#include "python/distribution.h"

#include "os/entries.h"

namespace tensorup {
namespace {

constexpr size_t largest_metadata = 32U << 20U;

/// The values of one field in the headers of an e-mail-like file.
Strings header_values(const fs::path& file, const std::string& field) {
    Strings values;
    for (const auto& line : split_lines(read_text(file, largest_metadata).value_or(""))) {
        if (line.empty()) {
            break;
        }
        if (lower(line.substr(0, field.size() + 1)) == field + ":") {
            values.emplace_back(trim(std::string_view(line).substr(field.size() + 1)));
        }
    }
    return values;
}

std::optional<Distribution> distribution_at(const fs::path& entry) {
    // An egg is itself on sys.path, and has the name that its metadata folder lacks.
    const bool in_egg = entry.filename() == "EGG-INFO" && entry.parent_path().extension() == ".egg";
    const auto name = metadata_name(in_egg ? entry.parent_path() += "-info" : entry);
    // pip renames what it is removing to start with ~, and leaves that behind when it fails.
    if (!name || name->package.starts_with('~')) {
        return std::nullopt;
    }
    const auto spelled = name->version.empty() ? header_values(entry / "PKG-INFO", "version") : Strings{name->version};
    const auto version = spelled.empty() ? std::nullopt : Version::parse(spelled[0].substr(0, spelled[0].find('+')));
    return version ? std::optional(Distribution{name->package, *version, entry}) : std::nullopt;
}

}  // namespace

std::vector<Requirement> Distribution::requirements() const {
    std::vector<Requirement> found;
    for (const auto& text : header_values(metadata / "METADATA", "requires-dist")) {
        if (const auto requirement = parse_requirement(text)) {
            found.push_back(*requirement);
        }
    }
    return found;
}

bool Distribution::is_from_conda() const {
    const auto installer = read_bytes(metadata / "INSTALLER", 1024);
    if (installer) {
        return trim(*installer) == "conda";
    }
    // Older conda packages name no installer.
    return is_folder(site() / "../../../conda-meta") || is_folder(site() / "../../conda-meta");
}

Strings Distribution::tags() const {
    return header_values(metadata / "WHEEL", "tag");
}

std::vector<Distribution::File> Distribution::files() const {
    std::vector<File> found;
    // Each line is PATH,HASH,SIZE, with the path in quotes if it holds a comma.
    for (const auto& line : split(read_bytes(metadata / "RECORD", largest_metadata).value_or(""), "\r\n")) {
        const auto last = line.rfind(',');
        const auto before = last == std::string::npos || last == 0 ? std::string::npos : line.rfind(',', last - 1);
        if (before != std::string::npos) {
            auto path = line.starts_with('"') && before > 1 ? replace_all(line.substr(1, before - 2), "\"\"", "\"")
                                                            : line.substr(0, before);
            std::replace(path.begin(), path.end(), '\\', '/');
            found.push_back({std::move(path), parse_integer(std::string_view(line).substr(last + 1)),
                             line.substr(before + 1, last - before - 1)});
        }
    }
    return found;
}

bool Distribution::has_file(std::string_view path) const {
    const auto all = files();
    return std::any_of(all.begin(), all.end(), [&](const File& file) { return file.path == path; });
}

bool Distribution::is_editable() const {
    const auto origin = read_bytes(metadata / "direct_url.json", 1U << 16U).value_or("");
    return contains(replace_all(origin, " ", ""), R"("editable":true)");
}

std::pair<double, long long> Distribution::currency() const {
    // Times mislead after a copy, and in conda, which keeps those of the build. Libraries do where conda rewrote them.
    double listed = 0;
    double intact = 0;
    for (const auto& [path, size, hash] : files()) {
        if (size && path.ends_with(".py")) {
            const auto facts = look_through_links(site() / to_path(path));
            ++listed;
            intact += facts.kind == EntryKind::file && facts.size == static_cast<uintmax_t>(*size) ? 1 : 0;
        }
    }
    // One that lists nothing comes after one that is whole, and before one that is not.
    constexpr double nearly_whole = 0.99999;
    return {listed > 0 ? intact / listed : nearly_whole, look_through_links(metadata / "RECORD").modified};
}

std::optional<MetadataName> metadata_name(const fs::path& entry) {
    const auto parts = split(to_utf8(entry.stem()), "-");
    if ((entry.extension() != ".dist-info" && entry.extension() != ".egg-info") || parts.empty()) {
        return std::nullopt;
    }
    return MetadataName{normalize_name(parts[0]), parts.size() > 1 ? parts[1] : ""};
}

std::vector<Distribution> distributions_in(const std::vector<fs::path>& folders) {
    std::vector<Distribution> found;
    for (const auto& folder : folders) {
        const auto start = static_cast<long>(found.size());
        for (const auto& entry : list_folder(folder)) {
            const auto one = distribution_at(entry);
            if (!one) {
                continue;
            }
            const auto twin = std::find_if(found.begin() + start, found.end(),
                                           [&](const Distribution& other) { return other.name == one->name; });
            found.insert(twin != found.end() && one->currency() > twin->currency() ? twin : found.end(), *one);
        }
    }
    return found;
}

}  // namespace tensorup
