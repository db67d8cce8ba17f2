#include "env/install/other_packages.h"

#include "env/verify/try_import.h"
#include "messages/install.h"
#include "runner/shell.h"

namespace tensorup {
namespace {

/// The top-level packages of a distribution that hold compiled code.
std::set<std::string> compiled_modules(const Distribution& distribution) {
    std::set<std::string> modules;
    for (const auto& file : distribution.files()) {
        const auto top = file.path.substr(0, file.path.find('/'));
        if ((file.path.ends_with(".so") || file.path.ends_with(".pyd")) && !modules.contains(top) &&
            is_file(distribution.site() / to_path(top) / "__init__.py")) {
            modules.insert(top);
        }
    }
    return modules;
}

std::string major_of(const InstalledPackage& package) {
    return package.version.substr(0, package.version.find('.'));
}

}  // namespace

OtherPackages::OtherPackages(PackageInstaller& installer, const Plan& plan)
    : installer_(installer), before_(installer.packages(plan)), incomplete_before_(packages_with_lost_files(plan)) {}

std::vector<Distribution> OtherPackages::distributions(const Plan& plan) const {
    auto all = distributions_in({to_path(installer_.layout().site_packages(*plan.python))});
    std::erase_if(all, [](const Distribution& one) { return is_tensorflow(one.name) || one.is_from_conda(); });
    return all;
}

std::set<std::string> OtherPackages::packages_with_lost_files(const Plan& plan) const {
    std::set<std::string> names;
    for (const auto& distribution : distributions(plan)) {
        for (const auto& file : distribution.files()) {
            if (!file.path.ends_with(".pyc") && !path_exists(absolute_path(distribution.site() / to_path(file.path)))) {
                names.insert(distribution.name);
                break;
            }
        }
    }
    return names;
}

Result<bool> OtherPackages::repair(const Plan& plan, Findings& findings) {
    if (before_.empty()) {
        return false;
    }
    const auto refitted = refit(plan, findings);
    TRY(refitted);
    const auto restored = restore_lost_files(plan);
    TRY(restored);
    return *refitted || *restored;
}

/// One package's new version may break the next, so they are gathered and resolved together.
Result<bool> OtherPackages::refit(const Plan& plan, Findings& findings) {
    std::map<std::string, Finding> broken;
    Packages wanted{.constraints = plan.packages.constraints, .ceilings = plan.packages.ceilings};
    auto now = installer_.packages(plan);
    for (auto unmet = newly_unmet_needs(now, before_); !unmet.empty(); unmet = newly_unmet_needs(now, before_)) {
        std::optional<Finding> first_new;
        for (const auto& [name, need] : unmet) {
            const auto& package = now.at(name);
            const auto needed = need.name + need.specifier;
            const auto finding =
                error(Cause::package_conflict,
                      msg::install::would_break({.needed = needed, .package = package.name + " " + package.version}))
                    .with_fix(msg::install::would_break_fix({.package = package.name}));
            // What this install brought is as the resolver left it, and so is TensorFlow.
            if (!before_.contains(name) || is_tensorflow(name)) {
                continue;
            }
            if (package.from_location || (broken.contains(name) && !first_new)) {
                return fail(finding);
            }
            if (broken.emplace(name, finding).second) {
                first_new = first_new.value_or(finding);
                (package.from_conda && plan.route == Route::conda ? wanted.conda : wanted.pip).push_back(package.name);
                wanted.wheels_only.push_back(package.name);
            }
        }
        if (!first_new) {
            break;
        }
        if (const auto changed = installer_.change(plan, wanted); !changed) {
            const bool is_conflict = !installer_.last_complaint().empty();
            return fail(is_conflict ? *first_new : changed.error());
        }
        now = installer_.packages(plan);
    }
    for (const auto& [name, finding] : broken) {
        if (now.contains(name) && now.at(name).version != before_.at(name).version) {
            findings.push_back(warning(Cause::package_conflict, msg::install::refitted({.new_ = now.at(name).version,
                                                                                        .old = before_.at(name).version,
                                                                                        .package = name})));
        }
    }
    return !broken.empty();
}

/// Two packages may list one file, as TensorFlow up to 2.20 and TensorBoard do the program `tensorboard`.
Result<bool> OtherPackages::restore_lost_files(const Plan& plan) {
    const auto now = installer_.packages(plan);
    std::vector<InstalledPackage> damaged;
    for (const auto& name : packages_with_lost_files(plan)) {
        if (!incomplete_before_.contains(name) && now.contains(name) && !now.at(name).from_location) {
            damaged.push_back(now.at(name));
        }
    }
    TRY(installer_.restore(plan, damaged, Reinstall::yes));
    return !damaged.empty();
}

Findings OtherPackages::check_imports(const Plan& plan, const Catalog& catalog) const {
    if (before_.empty()) {
        return {};
    }
    const auto now = installer_.packages(plan);
    const auto changed_major = [&](const Requirement& need) {
        return before_.contains(need.name) && now.contains(need.name) &&
               major_of(before_.at(need.name)) != major_of(now.at(need.name));
    };
    Findings findings;
    const auto& layout = installer_.layout();
    for (const auto& distribution : distributions(plan)) {
        const auto old = before_.find(distribution.name);
        if (old == before_.end() || old->second.version != distribution.version.text() ||
            std::none_of(old->second.needs.begin(), old->second.needs.end(), changed_major)) {
            continue;
        }
        for (const auto& module : compiled_modules(distribution)) {
            const auto outcome = try_import(Environment::at(to_path(layout.root)), {.module = module}, catalog).outcome;
            if (const auto lines = split(outcome.err, "\r\n"); !outcome.ok() && !was_interrupted()) {
                const Strings upgrade = {layout.python(), "-m", "pip", "install", "--upgrade", distribution.name};
                findings.push_back(warning(Cause::package_conflict, msg::install::no_import({.module = module}))
                                       .with_evidence(lines.empty() ? outcome.detail : lines.back().substr(0, 300))
                                       .with_fix(as_code(command_line(upgrade, shell_of(layout.os)))));
            }
        }
    }
    return findings;
}

}  // namespace tensorup
