// As in verify, the CPU and the GPUs are timed in separate processes.

#include "commands/bench/bench.h"

#include <nlohmann/json.hpp>

#include "env/failure.h"
#include "env/scripts.h"
#include "env/transaction/transaction.h"
#include "env/verify/expected_gpu.h"
#include "messages/bench.h"
#include "messages/os.h"
#include "messages/verify.h"

namespace tensorup {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_contestants = 26;

/// Depends on the clock alone and never on the results, or the intervals would not hold.
bool wants_another_round(int done, size_t targets, std::chrono::duration<double> elapsed) {
    const int most = targets == 1 ? 3 : 20;
    return done < 2 || (done < most && elapsed + elapsed / done < 105s);
}

/// One environment's part in the rounds.
class Entrant {
  public:
    Entrant(size_t index, Scripts scripts, Bench& bench, const BenchOptions& options, const Machine& machine,
            const Catalog& catalog)
        : index_(index),
          scripts_(std::move(scripts)),
          bench_(bench),
          options_(options),
          machine_(machine),
          catalog_(catalog),
          gpu_(gpu_expectation(options.device, read_record(options.environments[index]), machine)) {}

    bool is_running() const { return !failed_; }

    void run_round() {
        failed_ = failed_ || !measure(false);
        if (!failed_ && gpu_ && !cuda_build_) {
            // Here a build for the CPU alone is most often the very thing that is to be timed.
            const auto severity = *gpu_ == Severity::error ? Severity::error : Severity::note;
            report(error(Cause::no_gpu_build, msg::verify::cpu_build()).as(severity));
            gpu_.reset();
        }
        if (!failed_ && gpu_ && !measure(true)) {
            gpu_.reset();
        }
    }

  private:
    BenchTarget& target() { return bench_.targets[index_]; }

    void report(Finding finding) {
        if (finding.cause != Cause::interrupted) {
            finding.summary = msg::bench::in({.env = contestant_letter(index_), .what = finding.summary});
            bench_.findings.push_back(finding);
        }
    }

    bool measure(bool on_gpu) {
        Variables variables = {{"TF_CPP_MIN_LOG_LEVEL", "0"}};
        if (!on_gpu) {
            variables["CUDA_VISIBLE_DEVICES"] = "-1";
        }
        // The driver may have to compile the GPU code first.
        const auto limit = options_.time_limit.value_or(on_gpu ? 3600s : 600s);
        const auto outcome =
            scripts_.run({"bench.py", on_gpu ? "gpu" : "cpu", "events", bench_.rounds == 0 ? "first" : "again",
                          bfloat16_fails_ ? "bfloat16" : "none"},
                         variables, limit);
        stage_ = "start";
        current_ = {};
        scripts_.take_events("events", [&](const nlohmann::json& event) { take(event, on_gpu); });
        if (!outcome.ok() || stage_ != "done") {
            const auto task = common_stage_words(stage_).value_or(case_words(current_));
            const auto failure = explain_failure(outcome, task, on_gpu ? During::gpu : During::import, catalog_);
            if (stage_ != "workload" || current_.precision != "bfloat16" || was_interrupted()) {
                report(failure);
                return false;
            }
            // It comes last. On a CPU without AVX-512 some releases abort in it, and some trap as a bad build would.
            auto left_out = warning(Cause::unknown, msg::bench::without_bfloat16({.task = task}));
            left_out.evidence = failure.evidence;
            report(left_out);
            bfloat16_fails_ = true;
            return true;
        }
        if (on_gpu && current_.device.empty()) {
            report(why_gpu_unused(outcome.err, target().environment, machine_, catalog_)
                       .as(gpu_.value_or(Severity::warning)));
            return false;
        }
        return true;
    }

    void take(const nlohmann::json& event, bool on_gpu) {
        if (event.contains("workload")) {
            current_ = {event.at("device"), event.at("precision"), event.at("workload")};
        }
        if (event.contains("stage")) {
            stage_ = event.at("stage");
        } else if (event.contains("median_ms")) {
            take_times(event);
        } else if (event.contains("unsupported") && !has(target().unsupported, current_)) {
            target().unsupported.push_back(current_);
        } else if (event.contains("runtime") && !on_gpu) {
            target().import_times.push_back(event.at("import_ms"));
            target().runtime = event.at("runtime");
            target().version = event.at("version");
            target().python = event.at("python");
            cuda_build_ = event.at("cuda_build");
        }
    }

    void take_times(const nlohmann::json& event) {
        auto& results = bench_.results;
        auto series = std::find_if(results.begin(), results.end(),
                                   [&](const Series& s) { return s.environment == index_ && s.what == current_; });
        const double time = event.at("median_ms");
        const double first_time = event.at("first_ms");
        if (series == results.end()) {
            Series added{.environment = index_, .what = current_, .flop = event.at("flop")};
            for (const auto& number : event.at("outputs").get<Strings>()) {
                added.outputs.push_back(std::strtod(number.c_str(), nullptr));
            }
            const auto figure = [&](const char* name) {
                return event.contains(name) ? std::optional(event.at(name).get<long long>()) : std::nullopt;
            };
            added.gpu_load = figure("gpu_load");
            added.gpu_memory_mb = figure("gpu_memory_mb");
            series = results.insert(results.end(), added);
        }
        series->times.push_back(time);
        series->first_times.push_back(first_time);
    }

    size_t index_;
    Scripts scripts_;
    Bench& bench_;
    const BenchOptions& options_;
    const Machine& machine_;
    const Catalog& catalog_;
    /// Set for as long as GPUs are to be timed.
    std::optional<Severity> gpu_;
    bool failed_ = false;
    bool bfloat16_fails_ = false;
    bool cuda_build_ = false;
    /// How far the last child got.
    std::string stage_;
    BenchCase current_;
};

}  // namespace

std::string contestant_letter(size_t index) {
    return {static_cast<char>('A' + index)};
}

Text case_words(const BenchCase& what) {
    return msg::bench::case_({.device = what.device, .precision = what.precision, .workload = what.workload});
}

Result<Bench> bench(const BenchOptions& options, const Machine& machine, const Catalog& catalog, Progress& progress) {
    if (options.environments.size() > most_contestants) {
        return fail(Cause::bad_input, msg::bench::too_many({.limit = most_contestants}));
    }
    Bench result;
    std::vector<Entrant> entrants;
    for (const auto& environment : options.environments) {
        TRY(Transaction::check_finished(environment.root));
        auto scripts = Scripts::in(environment, catalog);
        TRY(scripts);
        result.targets.push_back({environment});
        entrants.emplace_back(entrants.size(), std::move(*scripts), result, options, machine, catalog);
    }
    const auto start = std::chrono::steady_clock::now();
    const auto goes_on = [&] {
        const auto running = static_cast<size_t>(
            std::count_if(entrants.begin(), entrants.end(), [](const Entrant& one) { return one.is_running(); }));
        return running > 0 && !was_interrupted() &&
               (options.rounds > 0
                    ? result.rounds < options.rounds
                    : wants_another_round(result.rounds, running, std::chrono::steady_clock::now() - start));
    };
    for (; goes_on(); ++result.rounds) {
        progress.stage(msg::bench::round({.number = result.rounds + 1}));
        for (size_t turn = 0; turn < entrants.size() && !was_interrupted(); ++turn) {
            entrants[(static_cast<size_t>(result.rounds) + turn) % entrants.size()].run_round();
        }
    }
    if (was_interrupted()) {
        result.findings.push_back(error(Cause::interrupted, msg::os::interrupted()));
    }
    compare_results(result);
    return result;
}

}  // namespace tensorup
