#include "env/failure.h"

#include "logs/explain.h"
#include "messages/advice.h"
#include "messages/failure.h"
#include "messages/os.h"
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

Values clues_of(During during) {
    const std::map<During, std::string> names = {{During::install, "own_install"},
                                                 {During::build, "own_build"},
                                                 {During::import, "own_import"},
                                                 {During::no_gpu, "own_no_gpu"},
                                                 {During::gpu, "own_gpu"}};
    Values clues = {{"own", "yes"}, {names.at(during), "yes"}};
    if (during == During::no_gpu || during == During::gpu) {
        clues["gpu_seen"] = "yes";
    }
    if (host_os() == Os::windows) {
        clues["windows"] = "yes";
    }
    return clues;
}

Finding by_ending(const Outcome& outcome, const Text& task) {
    switch (outcome.ending) {
        case Ending::interrupted:
            return error(Cause::interrupted, msg::os::interrupted());
        case Ending::timed_out:
            return error(Cause::timeout, msg::failure::timed_out({.task = task}))
                .with_fix(msg::failure::timed_out_fix());
        case Ending::illegal_instruction:
            return error(Cause::cpu_isa, msg::failure::illegal_instruction({.task = task}))
                .with_fix(msg::advice::cpu_fix());
        case Ending::killed:
            return error(Cause::unknown, msg::failure::killed({.task = task}));
        case Ending::not_started:
            return error(Cause::broken_install, msg::failure::not_started({.detail = outcome.detail, .task = task}));
        case Ending::crashed:
            return error(Cause::unknown, msg::failure::crashed({.detail = outcome.detail, .task = task}));
        case Ending::exited:
            break;
    }
    return error(Cause::unknown, msg::failure::exited({.status = outcome.status, .task = task}));
}

}  // namespace

std::optional<Finding> recognise(std::string_view output, During during, const Catalog& catalog) {
    const auto book = RuleBook::load(catalog.rule_files, false);
    if (!book) {
        return book.error();
    }
    const auto explanation = explain(memory_input(output), clues_of(during), **book, catalog);
    if (!explanation) {
        return std::nullopt;
    }
    for (const auto& reading : explanation->readings) {
        auto finding = reading.undecided.value_or(reading.findings[0]);
        // A warning did not stop the child, but it may be why the child went without the GPU.
        const auto least = during == During::no_gpu ? Severity::warning : Severity::error;
        if (finding.severity <= least && (finding.cause != Cause::unknown || reading.undecided)) {
            // The user never sees the output as a whole, so its line numbers mean nothing.
            std::erase_if(finding.evidence, [](const Evidence& evidence) { return !evidence.line; });
            for (auto& evidence : finding.evidence) {
                evidence = {evidence.text.literal.substr(0, longest_evidence)};
            }
            return finding.as(Severity::error);
        }
    }
    return std::nullopt;
}

Finding explain_failure(const Outcome& outcome, const Text& task, During during, const Catalog& catalog) {
    const auto output = outcome.out + "\n" + outcome.err;
    const bool ended_itself = outcome.ending == Ending::exited || outcome.ending == Ending::crashed;
    if (auto known = ended_itself ? recognise(output, during, catalog) : std::nullopt) {
        known->summary = msg::failure::because({.task = task, .why = known->summary});
        return *known;
    }
    const auto lines = split(output, "\r\n");
    const size_t shown = outcome.ending == Ending::interrupted ? 0 : std::min<size_t>(lines.size(), 6);
    return with_lines(by_ending(outcome, task), lines, lines.size() - shown, shown);
}

}  // namespace tensorup
