#include "python/distribution.h"

namespace tensorup {
namespace {

constexpr size_t largest_metadata = 32U << 20U;

/// The values of one field in the headers of an e-mail-like file.
Strings header_values(const fs::path& file, const std::string& field) {
    Strings values;
    const auto text = read_bytes(file, largest_metadata).value_or("");
    for (const auto& line :
         split_lines(std::string_view(text).substr(0, std::min(text.find("\n\n"), text.find("\r\n\r\n"))))) {
        if (lower(line.substr(0, field.size() + 1)) == field + ":") {
            values.emplace_back(trim(std::string_view(line).substr(field.size() + 1)));
        }
    }
    return values;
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
            found.push_back({std::move(path), parse_integer(std::string_view(line).substr(last + 1))});
        }
    }
    return found;
}

std::vector<Distribution> distributions_in(const std::vector<fs::path>& folders) {
    std::vector<Distribution> found;
    for (const auto& folder : folders) {
        for (const auto& entry : list_folder(folder)) {
            const auto parts = split(to_utf8(entry.stem()), "-");
            // pip renames what it is removing to start with ~, and leaves that behind when it fails.
            if ((entry.extension() == ".dist-info" || entry.extension() == ".egg-info") && parts.size() >= 2 &&
                !parts[0].starts_with('~')) {
                if (const auto version = Version::parse(parts[1].substr(0, parts[1].find('+')))) {
                    found.push_back({normalize_name(parts[0]), *version, entry});
                }
            }
        }
    }
    return found;
}

}  // namespace tensorup
