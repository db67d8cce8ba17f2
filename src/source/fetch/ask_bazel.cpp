#include "source/fetch/ask_bazel.h"

#include "base/decode.h"
#include "bazel/rules_log.h"
#include "bazel/secret_flags.h"
#include "messages/fetch.h"
#include "messages/os.h"
#include "os/entries.h"

namespace tensorup {
namespace {

Finding why_bazel_stopped(const Outcome& outcome) {
    auto finding = warning(Cause::unresolved, msg::fetch::bazel_stopped());
    const auto lines = split(outcome.detail + "\n" + outcome.err, "\r\n");
    Strings telling;
    std::copy_if(lines.begin(), lines.end(), std::back_inserter(telling), [](const std::string& line) {
        return starts_with_any(line, {"ERROR", "Error", "FATAL"});
    });
    if (telling.empty()) {
        telling = lines;
    }
    for (size_t i = 0; i < std::min<size_t>(telling.size(), 3); ++i) {
        finding = finding.with_evidence(printable_utf8(telling[i].substr(0, 300)));
    }
    return finding.with_fix(msg::fetch::bazel_stopped_fix());
}

}  // namespace

Strings usual_targets(const fs::path& checkout) {
    const auto build = read_text(checkout / "tensorflow/tools/pip_package/BUILD", 4U << 20U);
    if (!build) {
        return {"//..."};
    }
    return {contains(*build, "name = \"wheel\"") ? "//tensorflow/tools/pip_package:wheel"
                                                 : "//tensorflow/tools/pip_package:build_pip_package"};
}

BazelAsker::~BazelAsker() {
    if (scratch_) {
        allow_removal(scratch_->path());
    }
}

Strings BazelAsker::own_startup(const fs::path& scratch) const {
    Strings options = {"--batch", "--output_user_root=" + to_utf8(cache_.own("work") / "bazel"),
                       "--output_base=" + to_utf8(scratch / "out")};
    append(options, install_base_option(bazel_.path));
    return options;
}

Result<BazelAnswer> BazelAsker::ask(const std::vector<fs::path>& rc_files, const Strings& flags, const Strings& targets,
                                    Progress& progress) {
    if (!scratch_) {
        auto made = ScratchFolder::make(cache_.own("work"));
        TRY(made);
        scratch_.emplace(std::move(*made));
    }
    const auto scratch = scratch_->path();
    const auto log = scratch / "rules.log";
    TRY(remove_tree(log));
    Command command{{to_utf8(bazel_.path)}, variables_, checkout_};
    command.variables["MSYS2_ARG_CONV_EXCL"] = "*";
    append(command.arguments, startup_.empty() ? own_startup(scratch) : startup_);
    for (const auto& file : rc_files) {
        command.arguments.push_back("--bazelrc=" + to_utf8(absolute_path(file)));
    }
    append(command.arguments,
           {"build", "--nobuild", "--keep_going", "--color=no", "--curses=no", "--symlink_prefix=/",
            "--experimental_repository_disable_download", "--experimental_workspace_rules_log_file=" + to_utf8(log)});
    append(command.arguments, flags);
    command.arguments.emplace_back("--");
    append(command.arguments, targets);
    const auto outcome =
        run_with_private_flags(command, {std::chrono::hours(1), [&](std::string_view line) { progress.output(line); }});
    if (outcome.ending == Ending::interrupted) {
        return fail(Cause::interrupted, msg::os::interrupted());
    }
    return BazelAnswer{read_rules_log(read_bytes(log, size_t{1} << 30U).value_or("")),
                       outcome.ok() ? std::nullopt : std::optional(why_bazel_stopped(outcome)),
                       contains(outcome.err, "download is disabled")};
}

}  // namespace tensorup
