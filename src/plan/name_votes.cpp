#include "plan/name_votes.h"

#include "compat/describe.h"
#include "messages/era.h"

namespace tensorup {
namespace {

constexpr double weight_of_side_file = 0.05;
// A module that others import takes them down with it.
constexpr size_t most_importers = 3;

std::optional<VersionedUse> look_up(const SourceFile& file, const Use& use, const NameIndex& index) {
    const auto name = use.kind == Use::Kind::module ? use.name + "./" : use.name;
    auto match = index.find(name);
    if (use.kind == Use::Kind::guess) {
        match = match && match->length == name.size() ? match : std::nullopt;
        for (const auto& module : use.or_else) {
            const auto other_name = module + name.substr(name.rfind('.'));
            const auto other = index.find(other_name);
            if (!other || other->length < other_name.size()) {
                continue;
            }
            if (!module.starts_with(use.top_module())) {
                return std::nullopt;
            }
            match = {other->releases | match.value_or(*other).releases, name.size()};
        }
    }
    if (!match) {
        return std::nullopt;
    }
    return VersionedUse{&file, &use, use.name.substr(0, match->length), match->releases};
}

}  // namespace

bool VersionedUse::is_in(const ApiVersion& api) const {
    if (name.starts_with("keras")) {
        return releases[api.keras];
    }
    return releases[name.starts_with("tensorflow.keras") ? api.tf_keras : api.tensorflow];
}

std::string VersionedUse::shown() const {
    if (name.ends_with(".history_with_acc")) {
        return "history['acc']";
    }
    auto text = name.starts_with("tensorflow.") ? "tf" + name.substr(name.find('.')) : name;
    text = replace_all(text, "models.Sequential.", "Model.");
    return text.ends_with('=') ? text.replace(text.rfind('.'), 1, "(") + ")" : text;
}

Text VersionedUse::releases_words(const NameIndex& index) const {
    const bool of_keras = name.starts_with("keras");
    const auto& versions = index.versions(of_keras ? "keras" : "tensorflow");
    Versions having;
    for (size_t i = 0; i < versions.size(); ++i) {
        if (releases[i]) {
            having.push_back(versions[i]);
        }
    }
    const auto span = having.empty() ? Text("?") : span_of(having.front(), having.back());
    return msg::era::releases({.package = of_keras ? "Keras" : "TensorFlow", .versions = span});
}

NameVotes::NameVotes(const Codebase& codebase, const NameIndex& index, const std::vector<ApiVersion>& offered) {
    std::vector<size_t> importers(codebase.files.size());
    for (const auto& file : codebase.files) {
        for (const auto other : std::set(file.imports.begin(), file.imports.end())) {
            importers[other] += file.role == SourceFile::Role::main ? 1 : 0;
        }
    }
    for (size_t i = 0; i < codebase.files.size(); ++i) {
        const auto& file = codebase.files[i];
        const bool is_main = file.role == SourceFile::Role::main;
        FileVotes votes{is_main ? static_cast<double>(1 + std::min(importers[i], most_importers))
                                : weight_of_side_file};
        bool has_any = false;
        NameSet seen;
        for (const auto& use : file.code.uses) {
            const bool counts = file.role != SourceFile::Role::unused && use.need != Use::Need::optional;
            const auto found = counts ? look_up(file, use, index) : std::nullopt;
            if (!found || !seen.insert(found->name).second) {
                continue;
            }
            has_any = true;
            const auto is_in = [&](const ApiVersion& api) { return found->is_in(api); };
            if (std::none_of(offered.begin(), offered.end(), is_in)) {
                append(in_no_release_, is_main ? found : std::nullopt);
            } else if (!std::all_of(offered.begin(), offered.end(), is_in)) {
                votes.uses.push_back(*found);
            }
        }
        total_weight_ += has_any ? votes.weight : 0;
        if (!votes.uses.empty()) {
            files_.push_back(std::move(votes));
        }
    }
}

double NameVotes::misfit(const ApiVersion& api) const {
    double sum = 0;
    for (const auto& [weight, uses] : files_) {
        const auto missing = std::count_if(uses.begin(), uses.end(), [&](const auto& use) { return !use.is_in(api); });
        // One missing name is most of the harm, but more of them make a release less likely still.
        sum += missing == 0 ? 0 : weight * std::min(0.6 + 0.1 * static_cast<double>(missing), 2.0);
    }
    return sum / std::max(total_weight_, 1.0);
}

std::vector<VersionedUse> NameVotes::missing_in(const ApiVersion& api) const {
    auto missing = in_no_release_;
    for (const auto& file : files_) {
        std::copy_if(file.uses.begin(), file.uses.end(), std::back_inserter(missing), [&](const VersionedUse& use) {
            return use.file->role == SourceFile::Role::main && !use.is_in(api);
        });
    }
    return missing;
}

std::optional<VersionedUse> NameVotes::against(const ApiVersion& other, const ApiVersion& chosen) const {
    std::optional<VersionedUse> best;
    for (const auto& file : files_) {
        for (const auto& use : file.uses) {
            if (use.is_in(chosen) && !use.is_in(other) && (!best || use.file->role < best->file->role)) {
                best = use;
            }
        }
    }
    return best;
}

}  // namespace tensorup
