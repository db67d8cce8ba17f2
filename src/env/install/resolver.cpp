#include "env/install/resolver.h"

#include "base/credentials.h"
#include "compat/check.h"
#include "messages/search.h"
#include "os/system.h"
#include "plan/python_choice.h"

namespace tensorup {

Resolver::Resolver(const Layout& layout, const PackageInstaller::Options& options, const Machine& here,
                   const Catalog& catalog, Progress& progress)
    : options_(options),
      here_(here),
      catalog_(catalog),
      progress_(progress),
      installer_(layout, options, here, catalog, progress) {
    for (const auto& python : here.pythons.value_or(std::vector<Python>())) {
        if (python.version && uv_supports(*python.version) && !check_python({{python.version->series()}}, python)) {
            pythons_.try_emplace(python.version->series(), python.path);
        }
    }
}

Result<std::string> Resolver::supply_python(Plan plan, const Version& series) {
    plan.python = series;
    plan.supplies_python = true;
    plan.packages = {};
    const Layout layout{plan.os, to_utf8(scratch_->path() / series.text())};
    auto quiet = options_;
    quiet.adds_guards = false;
    TRY(PackageInstaller(layout, quiet, here_, catalog_, progress_).install(plan, std::nullopt));
    return pythons_[series] = layout.python();
}

Result<std::string> Resolver::run(const Plan& plan, Resolving what) {
    if (!scratch_) {
        // A Python may go there, and the system's temporary folder may forbid running programs.
        TRY(make_folders(cache_folder()));
        auto made = ScratchFolder::make(cache_folder());
        TRY(made);
        scratch_.emplace(std::move(*made));
    }
    // uv knows no Python before 3.6. The versions for that one then serve as ceilings.
    const auto series = std::max(plan.python->series(), Version("3.6"));
    if (!pythons_.empty()) {
        // Another Python will do, for as long as it can read the metadata of the packages that come only as source.
        const auto nearest = pythons_.lower_bound(series);
        what.python = (nearest != pythons_.end() ? nearest : std::prev(nearest))->second;
        auto answer = installer_.resolve(plan, scratch_->path(), what);
        if (answer || pythons_.contains(series) || refusal().failed_build.empty()) {
            return answer;
        }
    }
    const auto python = supply_python(plan, series);
    TRY(python);
    what.python = *python;
    return installer_.resolve(plan, scratch_->path(), what);
}

Result<PackageVersions> Resolver::versions(Plan plan, const Text& title, Resolving::Output output) {
    if (plan.packages.uploads.all) {
        plan.packages.ceilings.clear();
    }
    const auto text = run(plan, {.output = output, .title = title});
    TRY(text);
    PackageVersions versions;
    for (const auto& line : split_lines(*text)) {
        const auto requirement = parse_requirement(line);
        if (const auto version = requirement ? requirement->range.exact() : std::nullopt) {
            versions[requirement->name] = version->text();
        }
    }
    return versions;
}

Result<std::string> Resolver::lock(const Plan& plan) {
    Plan exact{.route = Route::wheel, .os = plan.os, .tensorflow = plan.tensorflow, .python = plan.python};
    for (const auto& [name, package] : installer_.packages(plan)) {
        if (package.from_conda && name != "pip" && name != "setuptools" && name != "wheel" && name != "certifi") {
            return fail(Cause::unsupported_option, msg::search::lock_of_conda({.package = name}));
        }
        const auto is_its_line = [&, own = name](const std::string& line) { return line.starts_with(own + " @"); };
        const auto line = std::find_if(plan.packages.project.begin(), plan.packages.project.end(), is_its_line);
        if (package.from_location && line == plan.packages.project.end()) {
            return fail(Cause::unsupported_option, msg::search::lock_of_location({.package = name}));
        }
        if (!package.from_conda && name != "pip") {
            exact.packages.pip.push_back(package.from_location ? *line : package.pinned());
        }
    }
    const auto text = run(exact, {.output = Resolving::Output::pylock, .title = msg::search::locking()});
    TRY(text);
    auto lines = split_lines(hide_passwords(*text));
    for (auto& line : lines) {
        if (line.starts_with("requires-python")) {
            line = "requires-python = \"==" + plan.python->series().text() + ".*\"";
            break;
        }
    }
    return std::string(trim(join(lines, "\n"))) + "\n";
}

}  // namespace tensorup
