#include "jobs/failure.h"

#include "os/system.h"

namespace tensorup {
namespace {

constexpr size_t longest_evidence = 600;

Finding with_lines(Finding finding, const Strings& lines, size_t first, size_t count) {
    for (size_t i = first; i < std::min(lines.size(), first + count); ++i) {
        finding.evidence.push_back({lines[i].substr(0, longest_evidence)});
    }
    return finding;
}

Finding by_ending(const Outcome& outcome, const Text& task) {
    switch (outcome.ending) {
        case Ending::interrupted:
            return error(cause::interrupted, say("os.interrupted"));
        case Ending::timed_out:
            return error(cause::timeout, say("failure.timed-out", {{"task", task}}))
                .with_fix(say("failure.timed-out-fix"));
        case Ending::illegal_instruction:
            return error(cause::cpu_isa, say("failure.illegal-instruction", {{"task", task}}))
                .with_fix(say("sign.cpu-fix"));
        case Ending::killed:
            return error(cause::unknown, say("failure.killed", {{"task", task}}));
        case Ending::not_started:
            return error(cause::broken_install,
                         say("failure.not-started", {{"task", task}, {"detail", outcome.detail}}));
        case Ending::crashed:
            return error(cause::unknown, say("failure.crashed", {{"task", task}, {"detail", outcome.detail}}));
        case Ending::exited:
            break;
    }
    return error(cause::unknown, say("failure.exited", {{"task", task}, {"status", outcome.status}}));
}

}  // namespace

std::optional<Finding> recognise(std::string_view output, std::string_view during, const Catalog& catalog) {
    const auto lines = split(output, "\r\n");
    for (const auto& sign : catalog.signs) {
        const auto shows = [&](const std::string& line) {
            return std::any_of(sign.any_of.begin(), sign.any_of.end(),
                               [&](const auto& s) { return contains(line, s); });
        };
        const bool applies = sign.during == during && sign.os.value_or(host_os()) == host_os();
        const auto line = applies ? std::find_if(lines.begin(), lines.end(), shows) : lines.end();
        if (line != lines.end()) {
            // An installer gives its reasons on the lines that follow.
            return with_lines(error(sign.cause, say(sign.message)).with_fix(say(sign.message + "-fix")), lines,
                              static_cast<size_t>(line - lines.begin()), during == "install" ? 8 : 1);
        }
    }
    return std::nullopt;
}

Finding explain_failure(const Outcome& outcome, const Text& task, std::string_view during, const Catalog& catalog) {
    const auto output = outcome.out + "\n" + outcome.err;
    const bool ended_itself = outcome.ending == Ending::exited || outcome.ending == Ending::crashed;
    if (auto known = ended_itself ? recognise(output, during, catalog) : std::nullopt) {
        known->summary = say("failure.because", {{"task", task}, {"why", known->summary}});
        return *known;
    }
    const auto lines = split(output, "\r\n");
    const size_t shown = outcome.ending == Ending::interrupted ? 0 : std::min<size_t>(lines.size(), 6);
    return with_lines(by_ending(outcome, task), lines, lines.size() - shown, shown);
}

}  // namespace tensorup
