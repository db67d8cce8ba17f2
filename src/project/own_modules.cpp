#include "project/own_modules.h"

namespace tensorup {
namespace {

/// With its closing slash; empty for the project's folder.
std::string folder_above(const std::string& path) {
    return path.size() < 2 ? "" : path.substr(0, path.rfind('/', path.size() - 2) + 1);
}

}  // namespace

OwnModules::OwnModules(const Strings& paths, std::function<bool(const std::string&)> exists,
                       const ProjectKnowledge& known)
    : exists_(std::move(exists)), known_(known) {
    for (const auto& path : paths) {
        for (auto part = path; !part.empty() && path.ends_with(".py"); part = folder_above(part)) {
            const auto folder = folder_above(part);
            const auto name = part.substr(folder.size(), part.size() - folder.size() - (part.ends_with('/') ? 1 : 3));
            if (folder.empty() || !exists_(folder + "__init__.py")) {
                homes_.try_emplace(name, folder);
            }
            inner_names_.insert(name);
        }
    }
}

NameSet OwnModules::top_names() const {
    NameSet names;
    for (const auto& [name, home] : homes_) {
        names.insert(name);
    }
    return names;
}

Strings OwnModules::files_below(const std::string& folder, const Strings& parts) const {
    Strings files;
    auto path = folder;
    for (const auto& part : parts) {
        path += part;
        if (exists_(path + "/__init__.py")) {
            files.push_back(path + "/__init__.py");
        } else if (exists_(path + ".py")) {
            files.push_back(path + ".py");
            break;
        }
        path += "/";
    }
    return files;
}

std::optional<Strings> OwnModules::files_of(const std::string& name, const std::string& from) const {
    const auto parts = split(name, ".");
    auto folder = folder_above(from);
    if (name.starts_with('.')) {
        for (size_t dots = 1; dots < name.size() && name[dots] == '.'; ++dots) {
            folder = folder_above(folder);
        }
        return files_below(folder, parts);
    }
    const auto package = known_.package_of(name);
    const bool is_standard = known_.is_standard(parts.at(0));
    // In a package, a file called keras.py that imports keras means the real one.
    const bool is_famous = is_standard || known_.dates.contains(package);
    for (;; folder = folder_above(folder)) {
        const bool hides = !is_famous || folder.empty() || !exists_(folder + "__init__.py");
        if (auto files = hides ? files_below(folder, parts) : Strings(); !files.empty() && files[0] != from) {
            return files;
        }
        if (folder.empty()) {
            break;
        }
    }
    // Scripts add other folders to sys.path.
    if (const auto home = homes_.find(parts[0]); home != homes_.end() && !is_famous) {
        auto files = files_below(home->second, parts);
        if (package.empty() || (!files.empty() && files[0] != from)) {
            return files;
        }
    }
    if (package.empty() && !is_standard && inner_names_.contains(parts[0])) {
        return Strings();
    }
    return std::nullopt;
}

}  // namespace tensorup
