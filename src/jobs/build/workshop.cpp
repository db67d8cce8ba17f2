#include "jobs/build/workshop.h"

#include "base/credentials.h"
#include "bazel/secret_flags.h"
#include "jobs/build/meter.h"
#include "jobs/failure.h"
#include "jobs/install/installer_caches.h"
#include "jobs/install/installer_runner.h"
#include "jobs/install/settings.h"
#include "os/entries.h"
#include "runner/shell.h"

namespace tensorup {

Result<> Workshop::open_log(const fs::path& file) {
    TRY(make_folders(file.parent_path()));
    log_ = std::ofstream(for_system(file), std::ios::binary | std::ios::app);
    return log_ ? Result<>() : fail(file_error(file, std::error_code(errno, std::generic_category())));
}

void Workshop::output(std::string_view line) {
    log_ << hide_passwords(line) << '\n' << std::flush;
    progress_.output(line);
}

Outcome Workshop::attempt(const Step& step, bool metered) {
    if (was_interrupted()) {
        return {.ending = Ending::interrupted};
    }
    stage(step.title);
    log_ << "\n$ " << hide_passwords(command_line(step.command.arguments, Shell::sh)) << '\n' << std::flush;
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
        return std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start);
    };
    BuildMeter meter;
    std::chrono::seconds shown{0};
    return run_with_private_flags(step.command, {.on_line =
                                                     [&](std::string_view line) {
                                                         output(line);
                                                         meter.read(line, elapsed());
                                                     },
                                                 .on_wait =
                                                     [&] {
                                                         if (metered && elapsed() > shown) {
                                                             shown = elapsed();
                                                             progress_.meter(meter.part(), meter.words(shown));
                                                         }
                                                     }});
}

Finding Workshop::why(const Outcome& outcome, const Step& step) const {
    auto finding = explain_failure(outcome, step.title, During::build, catalog_);
    finding.cause = outcome.ending == Ending::not_started ? cause::build_tool_missing : finding.cause;
    return finding;
}

Result<> Workshop::run(const Steps& steps) {
    for (const auto& step : steps) {
        TRY(make_folders(step.command.folder));
        if (const auto outcome = attempt(step); !outcome.ok()) {
            return fail(why(outcome, step));
        }
    }
    return {};
}

bool Workshop::has_uv(const IndexSettings& index) {
    return InstallerRunner(catalog_, here_, index_settings({}, index), *this).find("uv").has_value();
}

Result<> Workshop::run_installers(const Steps& steps, const IndexSettings& index) {
    TRY(prepare_installer_caches(steps));
    return InstallerRunner(catalog_, here_, index_settings({}, index), *this).run(steps);
}

}  // namespace tensorup
