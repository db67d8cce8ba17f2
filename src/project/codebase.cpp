#include "project/codebase.h"

#include "base/credentials.h"
#include "messages/project.h"
#include "os/mapped_file.h"
#include "os/system.h"
#include "project/hints.h"
#include "project/manifests.h"
#include "project/project_reader.h"
#include "project/sources.h"

namespace tensorup {
namespace {

constexpr size_t largest_note_file = 1U << 20U;
constexpr size_t most_note_files = 20;

/// The arguments of the command line, by kind.
struct Targets {
    std::optional<fs::path> folder;
    std::vector<fs::path> scripts;
    std::vector<fs::path> manifests;
    std::vector<Requirement> requirements;
};

Result<> add_target(const std::string& word, Targets& targets) {
    const auto path = absolute_path(to_path(word));
    const auto name = to_utf8(path.filename());
    const Text shown = hide_passwords(word).substr(0, 200);
    if (is_folder(path)) {
        if (targets.folder) {
            return fail(Cause::bad_input, msg::project::one_folder());
        }
        targets.folder = path;
    } else if (is_file(path) && is_manifest_name(name)) {
        targets.manifests.push_back(path);
    } else if (is_file(path) && is_code_file(name)) {
        targets.scripts.push_back(path);
    } else if (const auto requirement = parse_requirement(word);
               !requirement || !requirement->location.empty() || !requirement->marker.empty() || is_code_file(word) ||
               is_manifest_name(word) || word.ends_with(".whl") || word.ends_with(".zip")) {
        return fail(Cause::bad_input, is_file(path) ? msg::project::unknown_kind({.what = shown})
                                                    : msg::project::not_found({.what = shown}));
    } else if (word.find_first_not_of("0123456789.") == std::string::npos) {
        return fail(Cause::bad_input, msg::project::bare_version({.version = shown}));
    } else {
        targets.requirements.push_back(*requirement);
    }
    return {};
}

/// A script's project is the repository around it, else its own folder.
fs::path folder_of_script(const fs::path& script) {
    constexpr int most_levels = 4;
    auto folder = script.parent_path();
    for (int level = 0; level < most_levels && folder.has_relative_path() && folder != home_folder(); ++level) {
        if (path_exists(folder / ".git") || is_file(folder / "requirements.txt")) {
            return folder;
        }
        folder = folder.parent_path();
    }
    return script.parent_path();
}

void read_note_file(const std::string& path, Codebase& codebase) {
    const auto name = lower(path.substr(path.rfind('/') + 1));
    const auto text = [&] {
        return read_text(to_path(codebase.folder) / to_path(path), largest_note_file).value_or("");
    };
    if (contains(name, "dockerfile")) {
        const auto image = read_dockerfile(text(), path);
        append(codebase.hints, image.hints);
        append(codebase.optional, image.requirements);
    } else if (contains(path, "/")) {
        return;
    } else if (name.starts_with("readme") || (name.starts_with("install") && name.ends_with(".md"))) {
        append(codebase.hints, hints_in_readme(text(), path));
    } else if (name == ".python-version" || name == "runtime.txt") {
        const auto version = replace_all(trim(text()), "python-", "");
        append(codebase.hints, make_hint("python", version, Hint::Source::image, {path, 1}));
    }
}

void read_notes(const ProjectFiles& files, Codebase& codebase) {
    size_t count = 0;
    for (const auto& path : files.others) {
        const bool is_near = !contains(path, "/") || (split(path, "/").size() == 2 && contains(lower(path), "docker"));
        if (is_near && count++ < 10 * most_note_files) {
            read_note_file(path, codebase);
        }
    }
    for (size_t i = 0; i < std::min(files.models.size(), most_note_files); ++i) {
        if (const auto model = MappedFile::open(to_path(codebase.folder) / to_path(files.models[i]))) {
            append(codebase.hints, hint_in_model(model->bytes().substr(0, largest_note_file), files.models[i]));
        }
    }
}

void read_notebook_notes(const SourceFile& file, Codebase& codebase) {
    for (const auto& [text, cell] : file.code.versions) {
        const auto words = split(text, " ");
        append(codebase.hints, make_hint(words[0], words[1], Hint::Source::notebook, file.at(cell)));
    }
    for (const auto& [line, cell] : file.code.shell_lines) {
        if (const auto words = split(line, " \t"); words.size() > 1 && words[0] == "%tensorflow_version") {
            append(codebase.hints, make_hint("tensorflow", words[1], Hint::Source::notebook, file.at(cell)));
        }
        append(codebase.optional, pip_installs_in(line, file.at(cell)));
    }
}

Result<> read_folder(const Targets& targets, const ProjectKnowledge& known, Codebase& codebase) {
    const auto folder = to_path(codebase.folder);
    const auto files = list_project_files(folder, targets.scripts.empty() ? Depth::all : Depth::top_only);
    TRY(files);
    if (targets.manifests.empty()) {
        TRY(read_found_manifests(*files, codebase));
    }
    Strings named;
    for (const auto& script : targets.scripts) {
        named.push_back(replace_all(to_utf8(script.lexically_relative(folder)), "\\", "/"));
        if (named.back().empty() || named.back().starts_with("../")) {
            return fail(Cause::bad_input, msg::project::one_folder());
        }
    }
    TRY(read_code_files(*files, named, known, codebase));
    if (codebase.files.empty() && codebase.manifest.requirements.empty() && codebase.optional.empty()) {
        return fail(error(Cause::bad_input, msg::project::no_project({.folder = codebase.folder}))
                        .with_fix(msg::project::no_project_fix()));
    }
    read_notes(*files, codebase);
    for (const auto& file : codebase.files) {
        if (file.role == SourceFile::Role::main) {
            read_notebook_notes(file, codebase);
        }
    }
    return {};
}

}  // namespace

Result<Codebase> read_codebase(const Strings& what, const std::string& manifest, const ProjectKnowledge& known) {
    Targets targets;
    for (const auto& word : what) {
        TRY(add_target(word, targets));
    }
    if (!manifest.empty()) {
        targets.manifests.push_back(absolute_path(to_path(manifest)));
    }
    if (!targets.folder && !targets.scripts.empty()) {
        targets.folder = folder_of_script(targets.scripts[0]);
    }
    Codebase codebase{.folder = to_utf8(targets.folder.value_or(absolute_path("."))), .named = targets.requirements};
    for (const auto& file : targets.manifests) {
        auto project = read_project(file);
        TRY(project);
        merge_manifest(std::move(*project), codebase);
    }
    if (targets.folder) {
        TRY(read_folder(targets, known, codebase));
    }
    return codebase;
}

bool looks_like_tensorflow_project(const fs::path& folder) {
    constexpr size_t most_files = 50;
    const auto files = list_project_files(folder, Depth::top_only).value_or(ProjectFiles());
    auto paths = files.others;
    append(paths, files.code);
    std::erase_if(paths, [](const std::string& path) { return !is_code_file(path) && !is_manifest_name(path); });
    paths.resize(std::min(paths.size(), most_files));
    return folder != home_folder() && std::any_of(paths.begin(), paths.end(), [&](const std::string& path) {
               const auto text = lower(read_text(folder / to_path(path), largest_note_file).value_or(""));
               return contains(text, "tensorflow") || contains(text, "keras");
           });
}

}  // namespace tensorup
