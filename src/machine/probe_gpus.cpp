#include "machine/probe_gpus.h"

#include <fmt/core.h>

#include "machine/driver_query.h"
#include "messages/probe.h"
#include "os/system.h"

namespace tensorup {
namespace {

using Verdict = DriverAnswer::Verdict;

Gpu parse_gpu_line(const Strings& words) {
    const auto capability = Version::parse(words[1]);
    const auto memory = parse_integer(words[2]);
    return {.name = join({words.begin() + 3, words.end()}, " "),
            .capability = capability && capability->number(0) > 0 ? capability : std::nullopt,
            .memory_mb = memory > 0 ? memory : std::nullopt};
}

std::vector<Gpu> gpus_on_bus(const std::vector<PciGpu>& cards, const Catalog& catalog) {
    std::vector<Gpu> gpus;
    for (const auto& card : cards) {
        const auto id = fmt::format("10de:{:04x}", card.device);
        const auto* generation = catalog.generation_by_pci(card.device);
        gpus.push_back({.name = card.name.empty() ? "NVIDIA " + id : card.name,
                        .capability = generation != nullptr ? std::optional(generation->capability) : std::nullopt,
                        .pci_id = id});
    }
    return gpus;
}

}  // namespace

DriverAnswer ask_driver() {
    return parse_driver_answer(
        run_probe({{to_utf8(own_program()), std::string(driver_query_argument)}}, probe_time_limit()));
}

DriverAnswer parse_driver_answer(const Outcome& outcome) {
    const std::map<std::string, Verdict> verdicts = {
        {"ok", Verdict::ok}, {"absent", Verdict::absent}, {"mismatch", Verdict::mismatch}};
    DriverAnswer answer;
    std::string failure = outcome.detail.empty() ? std::to_string(outcome.status) : outcome.detail;
    for (const auto& line : split(outcome.out, "\r\n")) {
        const auto words = split(line, " ");
        if (verdicts.contains(line)) {
            answer.verdict = verdicts.at(line);
        } else if (words.size() == 2 && (words[0] == "driver" || words[0] == "cuda")) {
            (words[0] == "driver" ? answer.version : answer.cuda) = Version::parse(words[1]);
        } else if (words.size() >= 3 && words[0] == "gpu") {
            answer.gpus.push_back(parse_gpu_line(words));
        } else if (words[0] == "failed") {
            failure = join({words.begin() + 1, words.end()}, " ");
        }
    }
    if (answer.verdict == Verdict::none_given) {
        answer.trouble = outcome.ending == Ending::timed_out ? msg::probe::no_answer({.what = msg::probe::the_driver()})
                                                             : msg::probe::driver_failed({.detail = failure});
    }
    return answer;
}

void describe_gpus(const DriverAnswer& answer, const std::optional<std::vector<PciGpu>>& cards,
                   const std::optional<Version>& kernel_driver, const Catalog& catalog, Probed& probed) {
    auto& [machine, findings] = probed;
    const bool absent = answer.verdict == Verdict::absent;
    const auto version = answer.version ? answer.version : kernel_driver;
    machine.driver = absent ? Fact<Version>{true} : Fact<Version>{version && !answer.trouble, version};
    if (!machine.driver.known) {
        machine.driver.value.reset();
    }
    machine.driver_cuda = answer.cuda;
    machine.driver_mismatch = answer.verdict == Verdict::mismatch;

    // WSL shows a GPU only through its driver. Nor does an empty bus prove anything when a driver is there but silent.
    if (answer.verdict == Verdict::ok) {
        machine.gpus = answer.gpus;
    } else if (cards && machine.wsl != true && (absent || !cards->empty())) {
        machine.gpus = gpus_on_bus(*cards, catalog);
    }

    if (answer.trouble) {
        findings.push_back(warning(Cause::unknown, *answer.trouble));
    } else if (machine.driver_mismatch) {
        findings.push_back(
            warning(Cause::driver_mismatch, msg::probe::driver_mismatch()).with_fix(msg::probe::restart()));
    } else if (absent && machine.gpus && !machine.gpus->empty()) {
        const auto& name = machine.gpus->front().name;
        findings.push_back(warning(Cause::driver_missing, kernel_driver ? msg::probe::driver_unreachable(
                                                                              {.gpu = name, .version = *kernel_driver})
                                                                        : msg::probe::no_driver({.gpu = name})));
    }
}

}  // namespace tensorup
