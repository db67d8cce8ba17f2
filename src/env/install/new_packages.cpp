#include "env/install/new_packages.h"

#include "env/transaction/installed_files.h"
#include "os/entries.h"
#include "os/secrets.h"
#include "python/environment.h"

namespace tensorup {

NewPackages::NewPackages(fs::path root) : root_(std::move(root)), before_(list()) {}

std::map<fs::path, long long> NewPackages::list() const {
    std::map<fs::path, long long> records;
    for (const auto& site : site_folders(root_)) {
        for (const auto& entry : list_folder(site)) {
            if (entry.extension() == ".dist-info") {
                records[entry] = changed_at(entry / "RECORD");
            }
        }
    }
    return records;
}

std::vector<fs::path> NewPackages::metadata_folders() const {
    std::vector<fs::path> folders;
    for (const auto& [folder, time] : list()) {
        if (!before_.contains(folder) || before_.at(folder) != time) {
            folders.push_back(folder);
        }
    }
    return folders;
}

Strings NewPackages::damaged() const {
    FileNames fresh;
    for (const auto& folder : metadata_folders()) {
        fresh.insert(name_below(root_, folder));
    }
    const auto packages = fresh.empty() ? std::vector<PackageFiles>() : read_package_files(root_);
    // Of two packages that list one file, only one can be right.
    std::map<std::string, int, NameOrder> owners;
    for (const auto& package : packages) {
        for (const auto& [name, listed] : package.files) {
            ++owners[name];
        }
    }
    Strings names;
    for (const auto& package : packages) {
        const auto is_damaged = [&](const auto& file) {
            const auto& [name, listed] = file;
            return owners.at(name) == 1 && contains(name, "site-packages/") && !package.metadata_files.contains(name) &&
                   !is_compiled_python(name) && !listed.sha256.empty() && !listed.matches(root_ / to_path(name));
        };
        if (fresh.contains(package.metadata) && std::any_of(package.files.begin(), package.files.end(), is_damaged)) {
            names.push_back(package.name);
        }
    }
    return names;
}

Result<> NewPackages::conceal_addresses() const {
    if (!secret_variables().empty()) {
        for (const auto& folder : metadata_folders()) {
            const auto text = read_bytes(folder / "direct_url.json", 1U << 20U).value_or("");
            if (const auto safe = hide_placeholders(conceal_known_secrets(text)); safe != text) {
                TRY(write_file(folder / "direct_url.json", safe));
            }
        }
    }
    return {};
}

}  // namespace tensorup
