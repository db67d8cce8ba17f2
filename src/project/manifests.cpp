#include "project/manifests.h"

namespace tensorup {
namespace {

/// In the order of reading. Those that can name a private index come first, so that it is never missed.
enum class ManifestKind { pyproject, pipfile, requirements, setup, environment, pylock, lock, other_requirements };

struct Manifest {
    std::string path;
    ManifestKind kind;

    std::string folder() const {
        const auto own = path.substr(0, path.rfind('/') + 1);
        return own.ends_with("requirements/") ? own.substr(0, own.size() - std::string("requirements/").size()) : own;
    }
};

std::optional<ManifestKind> manifest_kind(const std::string& path) {
    const auto name = lower(path.substr(path.rfind('/') + 1));
    const std::map<std::string, ManifestKind> kinds = {{"pyproject.toml", ManifestKind::pyproject},
                                                       {"pipfile", ManifestKind::pipfile},
                                                       {"setup.py", ManifestKind::setup},
                                                       {"setup.cfg", ManifestKind::setup},
                                                       {"pipfile.lock", ManifestKind::lock},
                                                       {"poetry.lock", ManifestKind::lock},
                                                       {"uv.lock", ManifestKind::lock},
                                                       {"pdm.lock", ManifestKind::lock},
                                                       {"pylock.toml", ManifestKind::pylock}};
    if (kinds.contains(name)) {
        return kinds.at(name);
    }
    if ((name.ends_with(".yml") || name.ends_with(".yaml")) &&
        starts_with_any(name, {"environment", "env.", "conda"})) {
        return ManifestKind::environment;
    }
    if (!contains(lower(path), "requirement") || !(name.ends_with(".txt") || name.ends_with(".in"))) {
        return std::nullopt;
    }
    const Strings not_for_running = {"dev", "test", "doc", "lint", "build", "ci", "optional", "extra", "mac", "rocm"};
    const auto words = split(name, "-_.");
    const auto is_other = [&](const std::string& word) { return starts_with_any(word, not_for_running); };
    return std::any_of(words.begin(), words.end(), is_other) ? ManifestKind::other_requirements
                                                             : ManifestKind::requirements;
}

bool is_beside_the_point(const std::string& folder) {
    const auto parts = split(lower(folder), "/");
    return parts.size() > 2 || std::any_of(parts.begin(), parts.end(), [](const std::string& part) {
               return starts_with_any(part, {"doc", "test", "third", "vendor", "extern", "example", "demo", "tool"});
           });
}

/// Of several lists of requirements or conda environments, the one with the shortest name is the plain one.
std::vector<Manifest> choose_manifests(const ProjectFiles& files) {
    std::vector<Manifest> found;
    for (const auto* paths : {&files.others, &files.code}) {
        for (const auto& path : *paths) {
            if (const auto kind = manifest_kind(path); kind && !is_beside_the_point(Manifest{path}.folder())) {
                found.push_back({path, *kind});
            }
        }
    }
    const auto rank = [](const Manifest& m) {
        const auto folder = m.folder();
        return std::tuple(split(folder, "/").size(), folder, m.kind, m.path.size(), m.path);
    };
    std::sort(found.begin(), found.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    std::vector<Manifest> chosen;
    constexpr size_t most_manifests = 20;
    for (auto manifest : found) {
        if (manifest.folder() != found[0].folder() || chosen.size() == most_manifests) {
            break;
        }
        const auto is_same_kind = [&](const Manifest& other) { return other.kind == manifest.kind; };
        if (manifest.kind != ManifestKind::setup && std::any_of(chosen.begin(), chosen.end(), is_same_kind)) {
            manifest.kind = ManifestKind::other_requirements;
        }
        chosen.push_back(manifest);
    }
    return chosen;
}

/// A package that a manifest names with no version takes one from a later manifest.
void add_unless_named(const std::vector<Requirement>& more, std::vector<Requirement>& list) {
    std::map<std::string, bool> has_version;
    const auto key = [](const Requirement& r) { return is_tensorflow(r.name) ? "tensorflow" : r.name; };
    for (const auto& requirement : list) {
        has_version[key(requirement)] |= !requirement.specifier.empty() || !requirement.location.empty();
    }
    for (const auto& requirement : more) {
        const auto earlier = has_version.find(key(requirement));
        if (requirement.name.empty() || earlier == has_version.end() ||
            (!earlier->second && !requirement.specifier.empty())) {
            list.push_back(requirement);
        }
    }
}

void shorten_origins(Project& project, const std::string& folder) {
    for (auto* list : {&project.requirements, &project.constraints, &project.optional}) {
        for (auto& requirement : *list) {
            const auto relative = absolute_path(to_path(requirement.origin.file)).lexically_relative(to_path(folder));
            requirement.origin.file = replace_all(to_utf8(relative), "\\", "/");
        }
    }
}

void note_packaging(const Manifest& manifest, Codebase& codebase) {
    const auto folder = absolute_path(to_path(codebase.folder) / to_path(manifest.folder()));
    if (manifest.kind == ManifestKind::pyproject || manifest.path.ends_with("setup.py")) {
        codebase.package_folder =
            to_utf8(is_folder(folder / "src") && !is_file(folder / "src/__init__.py") ? folder / "src" : folder);
    }
    codebase.is_uv_project = codebase.is_uv_project || manifest.path.ends_with("uv.lock");
}

}  // namespace

bool is_manifest_name(std::string_view name) {
    return manifest_kind(std::string(name)) || name.ends_with(".txt") || name.ends_with(".toml") ||
           name.ends_with(".yml") || name.ends_with(".yaml");
}

void merge_manifest(Project more, Codebase& codebase) {
    // conda's own builds of old versions are mostly gone, so its packages count as those of the Python index.
    for (const auto& spec : more.conda) {
        more.optional.push_back({.name = normalize_name(spec.name),
                                 .specifier = spec.range.text(),
                                 .range = spec.range,
                                 .origin = {more.file, spec.line},
                                 .is_from_conda = true});
    }
    shorten_origins(more, codebase.folder);
    auto& project = codebase.manifest;
    add_unless_named(more.requirements, project.requirements);
    add_unless_named(more.constraints, project.constraints);
    append(codebase.optional, more.optional);
    append(project.option_lines, more.option_lines);
    append(project.notes, more.notes);
    project.index.add(more.index);
    if (project.python.overlaps(more.python)) {
        project.python = (project.python & more.python).tightened();
    }
}

Result<> read_found_manifests(const ProjectFiles& files, Codebase& codebase) {
    for (const auto& manifest : choose_manifests(files)) {
        note_packaging(manifest, codebase);
        auto project = read_project(to_path(codebase.folder) / to_path(manifest.path), Strictness::found);
        const bool has_requirements = !codebase.manifest.requirements.empty();
        if (!project && (manifest.kind > ManifestKind::requirements)) {
            codebase.manifest.notes.push_back(project.error().as(Severity::warning));
            continue;
        }
        TRY(project);
        if (manifest.kind == ManifestKind::other_requirements) {
            // Its index is not followed, so its packages must not come from another.
            const bool has_own_index = !project->index.index_url.empty() || !project->index.extra_index_urls.empty();
            *project = {.file = project->file,
                        .optional = has_own_index ? std::vector<Requirement>() : project->requirements};
        } else if (manifest.kind == ManifestKind::lock || (manifest.kind == ManifestKind::pylock && has_requirements)) {
            project->constraints = std::move(project->requirements);
            project->requirements.clear();
        }
        merge_manifest(std::move(*project), codebase);
    }
    return {};
}

}  // namespace tensorup
