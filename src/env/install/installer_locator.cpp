#include "env/install/installer_locator.h"

#include "download/archive.h"
#include "download/download.h"
#include "env/failure.h"
#include "env/install/settings.h"
#include "machine/probe.h"
#include "machine/probe_tools.h"
#include "messages/advice.h"
#include "messages/report.h"
#include "messages/tools.h"
#include "os/system.h"

namespace tensorup {
namespace {

std::string program_file(const std::string& name) {
    return host_os() == Os::windows ? name + ".exe" : name;
}

fs::path own_copy(const std::string& name) {
    return cache_folder() / "tools" / program_file(name);
}

Finding why_it_does_not_run(const fs::path& program, const Installer& installer, const Machine& machine) {
    const auto outcome = run_probe({{to_utf8(program), "--version"}}, probe_time_limit());
    const auto detail = outcome.ending == Ending::timed_out
                            ? msg::tools::no_answer()
                            : Text(outcome.detail.empty() ? std::string(trim(outcome.out + outcome.err)).substr(0, 200)
                                                          : outcome.detail);
    const auto summary = msg::tools::does_not_run({.detail = detail, .tool = installer.name});
    const auto download = installer.download.find(host_os());
    const auto needed = download != installer.download.end() ? download->second.vc_runtime : std::nullopt;
    // Only Windows' own status codes speak of a DLL or a crash. A virus scanner or a policy gives an error number.
    const bool may_be_runtime = needed && outcome.detail.starts_with("0xC");
    if (const auto& runtime = machine.windows.vc_runtime; may_be_runtime && runtime.known && runtime.value < needed) {
        return error(Cause::vc_runtime, msg::tools::needs_vc_runtime(
                                            {.needed = *needed,
                                             .summary = summary,
                                             .version = runtime.value ? Text(*runtime.value) : msg::report::none()}))
            .with_fix(msg::advice::vc_runtime_fix());
    }
    return error(Cause::build_tool_missing, summary);
}

}  // namespace

Result<std::string> InstallerLocator::find(const std::string& name) {
    if (!catalog_.installers.contains(name) || found_.contains(name)) {
        return found_.contains(name) ? found_.at(name) : name;
    }
    const auto& installer = catalog_.installers.at(name);
    const auto kept = own_copy(name);
    const auto works = [&](const fs::path& program) {
        const auto version = is_program(program) ? program_version(program) : std::nullopt;
        return version && installer.accepts.contains(*version);
    };
    const auto users = has(passed_over_, name) ? std::nullopt : find_program(name);
    for (const auto& program : {users.value_or(fs::path()), kept}) {
        if (works(program)) {
            return found_[name] = to_utf8(program);
        }
    }

    // It is tried in a folder of its own and then renamed, so another run never sees half a program.
    const auto scratch = ScratchFolder::make(kept.parent_path());
    TRY(scratch);
    const auto fresh = scratch->path() / program_file(name);
    auto fetched = through_pip(installer, scratch->path(), fresh);
    if (!fetched && !was_interrupted() && fetched.error().cause != Cause::disk_full) {
        fetched = from_release(installer, scratch->path(), fresh);
    }
    TRY(fetched);
    if (!works(fresh)) {
        return fail(why_it_does_not_run(fresh, installer, machine_));
    }
    TRY(move_path(fresh, kept));
    return found_[name] = to_utf8(kept);
}

bool InstallerLocator::pass_over_users_copy(const std::string& name) {
    if (!found_.contains(name) || found_.at(name) == to_utf8(own_copy(name))) {
        return false;
    }
    found_.erase(name);
    passed_over_.push_back(name);
    return true;
}

Result<> InstallerLocator::through_pip(const Installer& installer, const fs::path& scratch,
                                       const fs::path& target) const {
    const auto pip = configure_installers(settings_, {}, std::nullopt).pip;
    if (!installer.pip.empty()) {
        for (const auto& python : machine_.pythons.value_or(std::vector<Python>())) {
            if (python.version < Version("3.8") || python.bits != 64) {
                continue;
            }
            Command command{
                {python.path, "-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--no-deps",
                 "--no-compile", "--only-binary", ":all:", "--target", to_utf8(scratch / "pip"), installer.pip},
                pip.variables,
                scratch};
            append(command.arguments, pip.arguments);
            const auto task = msg::tools::through_pip({.tool = installer.name});
            progress_.stage(task);
            const auto outcome = run_process(command);
            if (outcome.ok()) {
                return move_path(scratch / "pip" / "bin" / target.filename(), target);
            }
            // Another Python may have a pip, or one that is not broken; but none will have better luck with the index.
            if (was_interrupted() ||
                !(contains(outcome.err, "No module named") || contains(outcome.err, "Traceback"))) {
                return fail(explain_failure(outcome, task, During::install, catalog_));
            }
        }
    }
    return fail(Cause::build_tool_missing, msg::tools::missing({.tool = installer.name}));
}

Result<> InstallerLocator::from_release(const Installer& installer, const fs::path& scratch,
                                        const fs::path& target) const {
    const auto fix = msg::tools::fix({.tool = installer.name});
    // no-index is how a user says that there is no network.
    if (!installer.download.contains(host_os()) || settings_.no_index) {
        return fail(error(Cause::build_tool_missing, msg::tools::missing({.tool = installer.name})).with_fix(fix));
    }
    const auto& [url, hash, member, vc_runtime] = installer.download.at(host_os());
    progress_.stage(msg::tools::from_release({.tool = installer.name, .url = url}));
    auto program = download_checked(url, hash, {settings_.proxy, to_path(settings_.certificates)}, scratch, progress_);
    if (!program) {
        return fail(program.error().cause == Cause::download_failed ? program.error().with_fix(fix) : program.error());
    }
    if (!member.empty()) {
        program = archive_member(*program, member);
        TRY(program);
    }
    TRY(write_file(target, *program));
    return make_executable(target);
}

}  // namespace tensorup
