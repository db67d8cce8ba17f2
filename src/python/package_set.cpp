#include "python/package_set.h"

#include <functional>
#include <nlohmann/json.hpp>
#include <set>

#include "python/marker.h"

namespace tensorup {
namespace {

/// "numpy >=1.19,<3" with or without a build after it. Any version where the bounds are not in pip's syntax.
Requirement conda_need(const std::string& text) {
    auto words = split(text, " ");
    words.resize(2);
    const auto range = Range::parse(words[1]).value_or(Range());
    return {.name = normalize_name(words[0]), .specifier = range.text(), .range = range};
}

void add_conda_packages(const fs::path& root, PackageSet& packages) {
    for (const auto& file : list_folder(root / "conda-meta")) {
        try {
            const auto record = nlohmann::json::parse(read_bytes(file, 256U << 20U).value_or(""));
            InstalledPackage package{.name = record.at("name"), .version = record.at("version"), .from_conda = true};
            for (const auto& text : record.value("depends", Strings())) {
                package.needs.push_back(conda_need(text));
            }
            packages[normalize_name(package.name)] = package;
        } catch (const nlohmann::json::exception&) {
            // `history` and `pinned` are no records.
        }
    }
}

const InstalledPackage* provider_of(const std::string& name, const PackageSet& packages) {
    if (const auto found = packages.find(name); found != packages.end()) {
        return &found->second;
    }
    // tensorflow-cpu serves whoever asks for tensorflow.
    const auto serves = [&](const auto& other) { return is_tensorflow(name) && is_tensorflow(other.first); };
    const auto found = std::find_if(packages.begin(), packages.end(), serves);
    return found != packages.end() ? &found->second : nullptr;
}

}  // namespace

PackageSet read_package_set(const Layout& layout, const Version& python) {
    PackageSet packages;
    add_conda_packages(to_path(layout.root), packages);
    std::set<std::string> seen;
    for (const auto& distribution : distributions_in({to_path(layout.site_packages(python))})) {
        if (distribution.is_from_conda() || !seen.insert(distribution.name).second) {
            continue;
        }
        auto needs = distribution.requirements();
        std::erase_if(needs, [&](const Requirement& need) {
            return !marker_holds(need.marker, layout.os, python).value_or(false);
        });
        packages[distribution.name] = {distribution.name, distribution.version.text(), needs, false,
                                       is_file(distribution.metadata / "direct_url.json")};
    }
    return packages;
}

bool is_newer(const std::string& version, const std::string& other) {
    const auto first = Version::parse(version);
    const auto second = Version::parse(other);
    return first && second && *first > *second;
}

std::vector<UnmetNeed> unmet_needs(const PackageSet& packages) {
    std::vector<UnmetNeed> unmet;
    for (const auto& [name, package] : packages) {
        for (const auto& need : package.needs) {
            const auto* provider = provider_of(need.name, packages);
            const auto version = provider != nullptr ? Version::parse(provider->version) : std::nullopt;
            if (version && !need.range.contains(*version)) {
                unmet.push_back({name, need});
            }
        }
    }
    return unmet;
}

std::vector<UnmetNeed> newly_unmet_needs(const PackageSet& packages, const PackageSet& before) {
    std::set<std::pair<std::string, std::string>> old;
    for (const auto& [package, need] : unmet_needs(before)) {
        old.emplace(package, need.name);
    }
    auto unmet = unmet_needs(packages);
    std::erase_if(unmet, [&](const UnmetNeed& one) { return old.contains({one.package, one.need.name}); });
    return unmet;
}

Strings dependencies_first(const Strings& names, const PackageSet& packages) {
    Strings order;
    std::set<std::string> seen;
    const std::function<void(const std::string&)> visit = [&](const std::string& name) {
        if (!packages.contains(name) || !seen.insert(name).second) {
            return;
        }
        for (const auto& need : packages.at(name).needs) {
            visit(need.name);
        }
        if (has(names, name)) {
            order.push_back(name);
        }
    };
    std::for_each(names.begin(), names.end(), visit);
    return order;
}

}  // namespace tensorup
