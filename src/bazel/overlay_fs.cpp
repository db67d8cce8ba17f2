#include "bazel/overlay_fs.h"

#include "bazel/patch.h"
#include "starlark/interpreter.h"

namespace tensorup {
namespace {

using State = OverlayFile::State;

/// What follows `folder` in `path`; nothing when it is not inside.
std::optional<std::string> below(const std::string& folder, const std::string& path) {
    if (!path.starts_with(folder) || (path.size() > folder.size() && path[folder.size()] != '/')) {
        return std::nullopt;
    }
    return path.substr(std::min(folder.size() + 1, path.size()));
}

OverlayFile from_real_folder(const fs::path& folder, const std::string& rest, bool with_text) {
    // On Windows these would leave the folder.
    if (rest.find_first_of(":\\") != std::string::npos) {
        return {};
    }
    const auto file = folder / to_path(rest);
    if (!with_text || !is_file(file)) {
        return {is_file(file) || (!with_text && is_folder(file)) ? State::found : State::absent};
    }
    auto text = read_text(file, starlark::largest_source);
    return text ? OverlayFile{State::found, std::move(*text)}
                : OverlayFile{State::broken, "", "", text.error().summary};
}

}  // namespace

std::string overlay_path(std::string_view folder, std::string_view path) {
    Strings parts;
    const bool absolute = path.starts_with('/') || (path.size() > 1 && path[1] == ':');
    for (const auto& part : split((absolute ? "" : std::string(folder) + "/") + std::string(path), "/")) {
        if (part == "..") {
            parts.resize(std::max<size_t>(parts.size(), 1) - 1);
        } else if (part != ".") {
            parts.push_back(part);
        }
    }
    return "/" + join(parts, "/");
}

std::optional<std::string> repository_of(std::string_view path) {
    return path.starts_with("/@") ? std::optional(std::string(path.substr(2, path.find('/', 2) - 2))) : std::nullopt;
}

void OverlayFs::place(Layer layer) {
    if (const auto name = repository_of(layer.path)) {
        layers_[*name].push_back(std::move(layer));
    }
}

void OverlayFs::place_text(const std::string& path, std::optional<std::string> text) {
    place({text ? Layer::Kind::text : Layer::Kind::link, path, std::move(text).value_or("")});
}

void OverlayFs::place_link(const std::string& path, const std::string& target) {
    place({Layer::Kind::link, path, target});
}

void OverlayFs::place_folder(const std::string& path, const fs::path& folder) {
    place({.kind = Layer::Kind::folder, .path = path, .folder = folder});
}

void OverlayFs::place_download(const std::string& path, const std::string& sha256) {
    place({Layer::Kind::download, path, sha256});
}

void OverlayFs::place_members(const std::string& path, const std::string& sha256, const std::string& prefix,
                              const TextFiles* files) {
    place({Layer::Kind::members, path, sha256, prefix, {}, files});
}

void OverlayFs::place_unknown(const std::string& path) {
    place({Layer::Kind::unknown, path});
}

void OverlayFs::place_patch(const std::string& path, const std::string& diff, int strip) {
    place({.kind = Layer::Kind::patch, .path = path, .source = diff, .strip = strip});
}

std::optional<bool> OverlayFs::exists(const std::string& path) {
    const auto state = look(path, false, 0).state;
    return state == State::found || state == State::absent ? std::optional(state == State::found) : std::nullopt;
}

std::optional<std::string> OverlayFs::download_at(const std::string& path) const {
    std::optional<std::string> found;
    if (const auto layers = layers_.find(repository_of(path).value_or("")); layers != layers_.end()) {
        for (const auto& layer : layers->second) {
            if (layer.kind == Layer::Kind::download && layer.path == path) {
                found = layer.source;
            }
        }
    }
    return found;
}

void OverlayFs::note_read(const std::string& sha256) {
    if (!has(read_, sha256)) {
        read_.push_back(sha256);
    }
}

OverlayFile OverlayFs::look(const std::string& path, bool with_text, int depth) {
    // Links may go round in a circle, and patches may be files that are patched in turn.
    constexpr int deepest = 20;
    constexpr size_t most_looks = 20'000'000;
    const auto name = repository_of(path);
    if (!name || depth > deepest || looks_ > most_looks) {
        return {};
    }
    prepare_(*name);
    OverlayFile file{State::absent};
    bool maybe_there = false;
    std::vector<Layer> patches;
    // By number, since looking may prepare more.
    for (size_t i = layers_[*name].size(); i-- > 0 && file.state == State::absent; ++looks_) {
        if (const auto rest = below(layers_[*name][i].path, path)) {
            auto layer = layers_[*name][i];
            maybe_there = maybe_there || layer.kind == Layer::Kind::unknown;
            file = look_in(layer, *rest, with_text, depth);
            if (layer.kind == Layer::Kind::patch && with_text) {
                layer.path = *rest;
                patches.push_back(std::move(layer));
            }
        }
    }
    for (; !patches.empty() && (file.state == State::found || file.state == State::absent); patches.pop_back()) {
        looks_ += 100;
        const auto diff = look(patches.back().source, true, depth + 1);
        auto text = file.state == State::found ? std::optional(file.text) : std::nullopt;
        // Where a patch does not fit, the file as it was is the best guess.
        if (apply_patch(diff.text, patches.back().strip, patches.back().path, text) && text) {
            file = {State::found, *text, file.sha256};
        }
    }
    return file.state == State::absent && maybe_there ? OverlayFile() : file;
}

OverlayFile OverlayFs::look_in(const Layer& layer, const std::string& rest, bool with_text, int depth) {
    switch (layer.kind) {
        case Layer::Kind::text:
            return {rest.empty() ? State::found : State::absent, layer.source};
        case Layer::Kind::link:
            return look(layer.source + (rest.empty() ? "" : "/" + rest), with_text, depth + 1);
        case Layer::Kind::folder:
            return from_real_folder(layer.folder, rest, with_text);
        case Layer::Kind::download: {
            if (!with_text) {
                return {State::found};
            }
            note_read(layer.source);
            const auto text = contents_.text(layer.source);
            return {text ? State::found : State::waiting, text.value_or(""), layer.source};
        }
        case Layer::Kind::members:
            return may_declare(rest) ? look_in_members(layer, rest) : OverlayFile();
        default:
            return {State::absent};
    }
}

OverlayFile OverlayFs::look_in_members(const Layer& layer, const std::string& rest) {
    const auto* files = layer.files;
    if (files == nullptr) {
        note_read(layer.source);
        const auto members = contents_.members(layer.source);
        if (!members) {
            return {State::broken, "", layer.source, members.error().summary};
        }
        files = *members;
    }
    if (files == nullptr) {
        return {State::waiting, "", layer.source};
    }
    const auto found = files->find(overlay_path(layer.prefix, rest).substr(1));
    return found == files->end() ? OverlayFile{State::absent, "", layer.source}
                                 : OverlayFile{State::found, found->second, layer.source};
}

}  // namespace tensorup
