#include "env/transaction/installed_files.h"

#include <nlohmann/json.hpp>

#include "download/cache.h"
#include "os/entries.h"
#include "os/system.h"
#include "python/distribution.h"
#include "python/environment.h"

namespace tensorup {
namespace {

constexpr size_t largest_file_list = 64U << 20U;

/// From RECORD's "sha256=" and URL-safe base64.
std::string record_hash_as_hex(std::string_view hash) {
    constexpr std::string_view start = "sha256=";
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    constexpr size_t encoded_size = 43;
    if (!hash.starts_with(start) || hash.size() != start.size() + encoded_size) {
        return "";
    }
    std::string bytes;
    unsigned bits = 0;
    unsigned count = 0;
    for (const char digit : hash.substr(start.size())) {
        bits = bits << 6U | (static_cast<unsigned>(digits.find(digit)) & 63U);
        count += 6;
        if (count >= 8) {
            count -= 8;
            bytes += static_cast<char>(bits >> count);
        }
    }
    return to_hexadecimal(bytes);
}

void add_listed(const std::string& folder, const std::string& path, ListedFile listed, PackageFiles& package) {
    const bool is_plain =
        !contains(path, "./") && path.find_first_of("\\:") == std::string::npos && !path.starts_with('/');
    const fs::path root = absolute_path("/root");
    const auto name = is_plain ? folder + path : name_below(root, root / to_path(folder) / to_path(path));
    if (!name.empty() && !name.starts_with(Layout::own_folder)) {
        package.files[name] = std::move(listed);
    }
}

PackageFiles read_conda_record(const fs::path& root, const fs::path& record) {
    PackageFiles package{.metadata = name_below(root, record), .from_conda = true};
    package.metadata_files = {package.metadata};
    // NAME-VERSION-BUILD.json
    auto parts = split(to_utf8(record.stem()), "-");
    parts.resize(parts.size() > 2 ? parts.size() - 2 : 0);
    package.name = normalize_name(join(parts, "-"));
    try {
        const auto json = nlohmann::json::parse(read_bytes(record, largest_file_list).value_or(""));
        package.version = json.value("version", "");
        for (const auto& path : json.value("files", Strings())) {
            add_listed("", path, {}, package);
        }
        for (const auto& entry : json.value("/paths_data/paths"_json_pointer, nlohmann::json::array())) {
            // conda writes the environment's path into some files, and only then gives a second hash.
            const auto hash =
                entry.value("sha256_in_prefix", entry.contains("prefix_placeholder") ? "" : entry.value("sha256", ""));
            add_listed("", entry.at("_path"), {.sha256 = hash}, package);
        }
        package.complete = true;
    } catch (const nlohmann::json::exception&) {
        // Cut short, so it lists nothing more.
    }
    return package;
}

PackageFiles read_python_metadata(const fs::path& root, const std::string& site, const fs::path& entry,
                                  const MetadataName& named) {
    PackageFiles package{.name = named.package, .version = named.version, .metadata = name_below(root, entry)};
    add_files_below(root, package.metadata, package.metadata_files);
    const Distribution distribution{.metadata = entry};
    for (const auto& file : distribution.files()) {
        add_listed(site + "/", file.path, {file.size, record_hash_as_hex(file.hash)}, package);
    }
    // What pip leaves of a package that it installs with setup.py.
    for (const auto& path : split(read_bytes(entry / "installed-files.txt", largest_file_list).value_or(""), "\r\n")) {
        add_listed(package.metadata + "/", path, {}, package);
    }
    for (const auto& requirement : distribution.requirements()) {
        package.needs.push_back(requirement.name);
    }
    package.from_location = is_file(entry / "direct_url.json");
    package.complete = entry.extension() == ".egg-info" || (is_file(entry / "INSTALLER") && !package.files.empty());
    return package;
}

}  // namespace

bool NameOrder::operator()(const std::string& one, const std::string& other) const {
    return host_os() == Os::windows ? lower(one) < lower(other) : one < other;
}

std::string name_below(const fs::path& root, const fs::path& path) {
    auto name = to_utf8(absolute_path(path).lexically_relative(root));
    if (host_os() == Os::windows) {
        name = replace_all(name, "\\", "/");
    }
    return name == "." || name == ".." || name.starts_with("../") ? "" : name;
}

void add_files_below(const fs::path& root, const std::string& name, FileNames& names, bool follow) {
    const auto path = root / to_path(name);
    const auto kind = follow && is_folder(path) ? EntryKind::folder : look_at(path).kind;
    if (kind == EntryKind::folder) {
        for (const auto& entry : folder_entries(path)) {
            add_files_below(root, name + "/" + to_utf8(entry.filename()), names);
        }
    } else if (kind == EntryKind::file || kind == EntryKind::link) {
        names.insert(name);
    }
}

bool ListedFile::matches(const fs::path& file) const {
    const auto facts = look_at(file);
    if (facts.kind != EntryKind::file) {
        return facts.kind == EntryKind::link;
    }
    return (!size || facts.size == static_cast<uintmax_t>(*size)) && (sha256.empty() || sha256_of_file(file) == sha256);
}

std::vector<PackageFiles> read_package_files(const fs::path& root) {
    std::vector<PackageFiles> packages;
    FileNames condas;
    for (const auto& record : list_folder(root / "conda-meta")) {
        if (record.extension() == ".json") {
            packages.push_back(read_conda_record(root, record));
            for (const auto& [name, listed] : packages.back().files) {
                condas.insert(name);
            }
        }
    }
    for (const auto& site : site_folders(root)) {
        for (const auto& entry : list_folder(site)) {
            if (const auto named = metadata_name(entry); named && !named->package.starts_with('~')) {
                auto package = read_python_metadata(root, name_below(root, site), entry, *named);
                if (package.metadata_files.empty() || !condas.contains(*package.metadata_files.begin())) {
                    packages.push_back(std::move(package));
                }
            }
        }
    }
    return packages;
}

bool is_compiled_python(std::string_view name) {
    return contains(name, "/__pycache__/") && contains(name.substr(name.rfind('/')), ".pyc");
}

}  // namespace tensorup
