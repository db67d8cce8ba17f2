#include "plan/project_needs.h"

#include <utility>
#include "messages/era.h"
#include "plan/project_python.h"
#include "python/marker.h"

namespace tensorup {
namespace {

using Role = SourceFile::Role;

// So many exact pins are all that one machine had installed.
constexpr size_t pins_of_a_freeze = 40;

std::string value_or_key(const NameTable& table, const std::string& key) {
    const auto found = table.find(key);
    return found != table.end() ? found->second : key;
}

/// `pip freeze` gives the folder in which conda or Poetry built a package.
bool is_build_folder(const std::string& location) {
    return location.starts_with("file://") &&
           (location.ends_with("/work") || contains(location, "/work/") || contains(location, "/pypoetry/"));
}

class NeedsGatherer {
  public:
    NeedsGatherer(const Codebase& codebase, Os os, const ProjectKnowledge& known)
        : codebase_(codebase), os_(os), known_(known) {}

    ProjectNeeds gather() {
        find_imports();
        needs_.project = codebase_.manifest;
        needs_.project.file = codebase_.folder;
        take_manifests();
        take_optional();
        add_imported();
        add_needs_of_names();
        choose_python_of_code(codebase_, known_, needs_);
        return std::move(needs_);
    }

  private:
    struct Import {
        Origin origin;
        Role role = Role::main;
        Use::Need need = Use::Need::always;
    };

    std::vector<Requirement>& requirements() { return needs_.project.requirements; }

    void find_imports() {
        for (const auto& file : codebase_.files) {
            if (file.role == Role::main && file.code.legacy_keras_line > 0 && !needs_.legacy_keras) {
                needs_.legacy_keras = file.at(file.code.legacy_keras_line);
            }
            for (const auto& use : file.code.uses) {
                if (file.role != Role::unused && use.kind <= Use::Kind::imported &&
                    !known_.is_standard(use.top_module())) {
                    note_import(use, {file.at(use.line), file.role, use.need});
                }
            }
        }
        const auto keras = imported_.find("keras");
        needs_.imports_keras = keras != imported_.end() && keras->second.need != Use::Need::optional;
    }

    void note_import(const Use& use, const Import& import) {
        const auto package = known_.package_of(use.name);
        if (package.empty()) {
            unknown_.insert(normalize_name(use.top_module()));
            return;
        }
        if (package == "tf-keras" && import.role == Role::main && !needs_.legacy_keras) {
            needs_.legacy_keras = import.origin;
        }
        const auto rank = [](const Import& i) { return std::tuple(i.need == Use::Need::optional, i.role, i.need); };
        if (auto& best = imported_.try_emplace(package, import).first->second; rank(import) < rank(best)) {
            best = import;
        }
    }

    /// Whether the code may import this package, by the table or by its name.
    bool is_imported(const std::string& package) const {
        const auto is_like = [&](const std::string& module) {
            return module == package ||
                   (module.size() > 3 && contains(package, module) && !known_.known_packages.contains(package));
        };
        return imported_.contains(value_or_key(known_.alternatives, package)) ||
               std::any_of(unknown_.begin(), unknown_.end(), is_like);
    }

    /// Nothing where it names no package that could be installed here.
    std::optional<Requirement> cleaned(Requirement requirement) const {
        auto& name = requirement.name;
        if (const auto meant = value_or_key(known_.other_spellings, name); meant != name) {
            // Such a line's version is that of an empty package, unless it is conda's.
            const bool keeps_version = requirement.is_from_conda && meant != "opencv-python";
            requirement = keeps_version ? requirement : Requirement{.origin = requirement.origin};
            name = meant;
        }
        const auto module = replace_all(name, "-", "_");
        const bool is_own = codebase_.own_modules.contains(module) && !known_.known_packages.contains(name);
        const bool is_module = name == "python" || known_.is_standard(module) || is_own;
        const bool is_backport = name == "dataclasses" || name == "typing";
        const bool is_foreign = requirement.marker.empty() && known_.is_of_one_system(name) &&
                                !(os_ == Os::windows && name.starts_with("pywin"));
        const auto holds_on = [&](const auto& python) {
            return marker_holds(requirement.marker, os_, python.first).value_or(false);
        };
        const auto& pythons = known_.dates.at("python");
        const bool applies = std::any_of(pythons.begin(), pythons.end(), holds_on);
        if (!applies || is_build_folder(requirement.location) || requirement.location == codebase_.folder ||
            (requirement.location.empty() && ((is_module && !is_backport) || is_foreign))) {
            return std::nullopt;
        }
        return requirement;
    }

    void take_manifests() {
        const auto listed = std::exchange(requirements(), codebase_.named);
        const auto exact = std::count_if(listed.begin(), listed.end(), [](const Requirement& r) {
            return r.range.exact() || is_build_folder(r.location);
        });
        const bool is_freeze = !codebase_.files.empty() && static_cast<size_t>(exact) >= pins_of_a_freeze;
        Strings left_out;
        for (auto& named : requirements()) {
            named.name = value_or_key(known_.other_spellings, named.name);
        }
        for (const auto& written : listed) {
            const auto requirement = cleaned(written);
            if (!requirement && !is_imported(written.name) && !written.name.empty() && written.marker.empty()) {
                left_out.push_back(written.name);
            }
            if (!requirement || named_by_user(requirement->name)) {
                continue;
            }
            const auto& name = requirement->name;
            const bool is_wanted = !is_freeze || is_tensorflow(name) || is_imported(name) ||
                                   known_.used_indirectly.contains(name) || !requirement->location.empty();
            (is_wanted ? requirements() : needs_.project.constraints).push_back(*requirement);
        }
        std::erase_if(needs_.project.constraints, [&](const Requirement& r) { return named_by_user(r.name); });
        if (is_freeze) {
            needs_.reasons.push_back(msg::era::freeze({.file = listed.back().origin.file}));
        } else if (!left_out.empty()) {
            needs_.reasons.push_back(msg::era::left_out({.packages = list_briefly(left_out)}));
        }
    }

    bool named_by_user(const std::string& package) const {
        return std::any_of(codebase_.named.begin(), codebase_.named.end(),
                           [&](const Requirement& r) { return r.name == package && !r.specifier.empty(); });
    }

    void take_optional() {
        for (const auto& written : codebase_.optional) {
            const auto requirement = cleaned(written);
            if (!requirement || (written.is_from_conda && !known_.known_packages.contains(requirement->name) &&
                                 !is_official_tensorflow(requirement->name))) {
                continue;
            }
            const auto& name = requirement->name;
            if (is_tensorflow(name)) {
                take_optional_tensorflow(*requirement);
                continue;
            }
            const auto import = imported_.find(value_or_key(known_.alternatives, name));
            const bool is_wanted = import != imported_.end()
                                       ? is_needed(import->first, import->second)
                                       : is_imported(name) || (written.is_from_conda && codebase_.files.empty());
            // Two extras may disagree, so the first counts.
            const bool adds_version = !requirement->specifier.empty() && !needs_.pin_of(name);
            if (is_wanted && !has_package(name)) {
                requirements().push_back(*requirement);
            } else if (adds_version && (is_wanted || written.is_from_conda) && requirement->extras.empty()) {
                needs_.project.constraints.push_back(*requirement);
            }
        }
    }

    void take_optional_tensorflow(Requirement requirement) {
        if (is_official_tensorflow(requirement.name) && requirement.name != "tensorflow-macos" &&
            requirement.location.empty() && !needs_.pin_of("tensorflow")) {
            requirement.name = "tensorflow";
            requirement.extras.clear();
            requirements().push_back(requirement);
        }
    }

    /// Under any of its names.
    bool has_package(const std::string& package) const {
        const auto plain = value_or_key(known_.alternatives, package);
        return std::any_of(needs_.project.requirements.begin(), needs_.project.requirements.end(),
                           [&](const Requirement& r) { return value_or_key(known_.alternatives, r.name) == plain; });
    }

    bool is_needed(const std::string& package, const Import& import) const {
        const bool always = import.role == Role::main && import.need == Use::Need::always;
        return import.need != Use::Need::optional && (always || !known_.large.contains(package));
    }

    /// A package from a place that gives it no name may be any of these, and its copy on the index a stranger's.
    bool may_come_from_location(const std::string& package) {
        return std::any_of(requirements().begin(), requirements().end(), [&](const Requirement& r) {
            return r.name.empty() && contains(normalize_name(r.location), package);
        });
    }

    void add_imported() {
        Strings added;
        for (const auto& [package, import] : imported_) {
            // The release decides which Keras these are.
            const bool is_settled = package == "tensorflow" || package == "keras" ||
                                    (package == "tf-keras" && import.need != Use::Need::always);
            if (is_settled || has_package(package) || !is_needed(package, import) || may_come_from_location(package)) {
                continue;
            }
            requirements().push_back({.name = package, .origin = import.origin});
            added.push_back(package);
            if (import.role != Role::main) {
                needs_.expendable.insert(package);
            }
        }
        if (!added.empty()) {
            needs_.reasons.push_back(msg::era::imported({.packages = list_briefly(added)}));
        }
    }

    void add_needs_of_names() {
        NameSet seen;
        for (const auto& file : codebase_.files) {
            for (const auto& use : file.code.uses) {
                const bool is_unsure = use.kind == Use::Kind::guess && !use.name.ends_with('=');
                if (file.role != Role::main || use.need == Use::Need::optional || is_unsure) {
                    continue;
                }
                for (const auto& text : known_.needs_of(use.name)) {
                    auto need = parse_requirement(text).value_or(Requirement{"python"});
                    need.origin = file.at(use.line);
                    if (need.name != "python" && !is_dead_code(need, file) && seen.insert(text).second) {
                        add_need_of_name(need, use.name);
                    }
                }
            }
        }
    }

    /// The name was long gone when the file was last changed.
    bool is_dead_code(const Requirement& need, const SourceFile& file) const {
        const auto period = known_.period_of(need.name, need.range);
        return codebase_.has_history && period && period->last.plus_months(24) < file.changed;
    }

    void add_need_of_name(const Requirement& need, const std::string& name) {
        const auto pin = needs_.pin_of(need.name);
        if (need.specifier.empty() ? has_package(need.name) : named_by_user(need.name)) {
            return;
        }
        if (pin && !pin->range.overlaps(need.range)) {
            if (!codebase_.is_older_than(known_.period_of(need.name, pin->range).value_or(Period()).first)) {
                return;
            }
            for (auto* list : {&requirements(), &needs_.project.constraints}) {
                std::erase_if(*list, [&](const Requirement& r) { return r.name == need.name; });
            }
        }
        requirements().push_back(need);
        needs_.of_names.emplace_back(need, name);
    }

    const Codebase& codebase_;
    Os os_;
    const ProjectKnowledge& known_;
    ProjectNeeds needs_;
    /// By package, the import that needs it most.
    std::map<std::string, Import> imported_;
    /// Modules that the table does not have, spelled as packages.
    NameSet unknown_;
};

}  // namespace

std::optional<Requirement> ProjectNeeds::pin_of(const std::string& package) const {
    std::optional<Requirement> pin;
    for (const auto* list : {&project.requirements, &project.constraints}) {
        for (const auto& one : *list) {
            const bool is_it = package == "tensorflow" ? is_tensorflow(one.name) : one.name == package;
            if (!is_it || one.range.is_any() || one.name == "tensorflow-macos") {
                continue;
            }
            // Lines for different Pythons or systems need not agree.
            if (!pin) {
                pin = one;
            } else if (!pin->range.exact() && pin->range.overlaps(one.range) && one.marker.empty()) {
                pin->range = (pin->range & one.range).tightened();
                pin->specifier = pin->range.text();
            }
        }
    }
    return pin;
}

bool ProjectNeeds::names(const std::string& package) const {
    return std::any_of(project.requirements.begin(), project.requirements.end(),
                       [&](const Requirement& r) { return r.name == package; });
}

ProjectNeeds needs_of(const Codebase& codebase, Os os, const ProjectKnowledge& known) {
    return NeedsGatherer(codebase, os, known).gather();
}

void forget_version_of(const std::string& package, Project& project) {
    std::erase_if(project.constraints, [&](const Requirement& r) { return r.name == package; });
    for (auto& requirement : project.requirements) {
        if (requirement.name == package && requirement.location.empty()) {
            requirement = {.name = package, .extras = requirement.extras, .origin = requirement.origin};
        }
    }
}

Text list_briefly(const Strings& items) {
    constexpr std::ptrdiff_t most = 12;
    if (items.size() <= most) {
        return join(items, ", ");
    }
    return msg::era::and_more(
        {.count = items.size() - most, .some = join({items.begin(), items.begin() + most}, ", ")});
}

}  // namespace tensorup
