#include "env/scripts.h"

#include <nlohmann/json.hpp>
#include <set>

#include "env/snapshot/python_environment.h"
#include "messages/advice.h"
#include "messages/cli.h"
#include "messages/verify.h"
#include "os/places.h"
#include "os/system.h"
#include "runner/shell.h"

namespace tensorup {

std::string env_option(const Environment& environment) {
    const auto& root = environment.root;
    const bool is_here = path_identity(root.parent_path()) == path_identity(".");
    return "--env " + quote(to_utf8(is_here ? root.filename() : root), shell_of(host_os()));
}

std::vector<Environment> tensorflows_elsewhere() {
    constexpr size_t most = 3;
    std::vector<Environment> found;
    std::set<std::string> seen;
    for (const auto& environment : environments_here()) {
        seen.insert(path_identity(environment.root));
    }
    for (const auto& place : python_places()) {
        const auto folder = real_path(place.program.parent_path());
        const auto root = has(Strings{"bin", "Scripts"}, to_utf8(folder.filename())) ? folder.parent_path() : folder;
        const auto sites = seen.insert(path_identity(root)).second ? site_folders(root) : std::vector<fs::path>();
        const auto has_tensorflow = [](const fs::path& site) { return is_file(site / "tensorflow/__init__.py"); };
        if (found.size() < most && std::any_of(sites.begin(), sites.end(), has_tensorflow)) {
            found.push_back(Environment::at(root));
        }
    }
    return found;
}

Finding not_an_environment(const Environment& environment) {
    auto finding = error(Cause::bad_input, msg::verify::no_environment({.env = to_utf8(environment.root)}));
    auto others = environments_here();
    append(others, tensorflows_elsewhere());
    for (const auto& other : others) {
        finding.fix.push_back(msg::cli::did_you_mean({.guess = env_option(other)}));
    }
    return finding.with_fix(msg::verify::no_environment_fix());
}

Result<Scripts> Scripts::in(const Environment& environment, const Catalog& catalog) {
    const auto root = to_utf8(environment.root);
    if (environment.kind == Environment::Kind::nothing || environment.kind == Environment::Kind::other) {
        return fail(not_an_environment(environment));
    }
    const auto python = environment.python();
    if (!python) {
        return fail(
            error(Cause::broken_install, msg::verify::no_python({.env = root})).with_fix(msg::advice::broken_fix()));
    }
    auto folder = ScratchFolder::make();
    TRY(folder);
    for (const auto& [name, content] : catalog.scripts) {
        TRY(write_file(folder->path() / name, content));
    }
    return Scripts(environment, *python, std::move(*folder));
}

Outcome Scripts::run(const Strings& arguments, Variables variables, std::chrono::seconds time_limit,
                     const fs::path& folder) const {
    variables.merge(activation_variables(environment_.layout()));
    variables["PYTHONIOENCODING"] = "utf-8";
    // It would keep the scripts from finding each other.
    variables["PYTHONSAFEPATH"] = std::nullopt;
    Command command{{to_utf8(python_)}, variables, folder.empty() ? folder_.path() : folder};
    append(command.arguments, arguments);
    return run_process(command, {.time_limit = time_limit});
}

void Scripts::take_events(const std::string& name, const std::function<void(const nlohmann::json&)>& take) const {
    const auto file = folder_.path() / name;
    try {
        for (const auto& line : split_lines(read_text(file, 4U << 20U).value_or(""))) {
            take(nlohmann::json::parse(line));
        }
    } catch (const nlohmann::json::exception&) {
        // A line cut short by a crash. The stage before it stands, and the crash is reported.
    }
    std::ignore = remove_tree(file);
}

std::optional<Text> common_stage_words(const std::string& stage) {
    const std::map<std::string, Text> stages = {{"start", msg::verify::starting()},
                                                {"import", msg::verify::importing()},
                                                {"devices", msg::verify::listing()},
                                                {"done", msg::verify::exiting()}};
    return stages.contains(stage) ? std::optional(stages.at(stage)) : std::nullopt;
}

}  // namespace tensorup
