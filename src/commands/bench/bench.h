#pragma once

#include "catalog/catalog.h"
#include "commands/bench/statistics.h"
#include "machine/machine.h"
#include "plan/request.h"
#include "python/environment.h"
#include "runner/runner.h"

namespace tensorup {

struct BenchOptions {
    std::vector<Environment> environments;
    Device device = Device::any;
    /// Zero for as many as fit the usual time.
    int rounds = 0;
    /// For each child process.
    std::optional<std::chrono::seconds> time_limit;
};

struct BenchCase {
    std::string device;
    std::string precision;
    std::string workload;

    bool operator==(const BenchCase&) const = default;
};

/// One case in one environment.
struct Series {
    struct Comparison {
        /// The first environment that ran this case.
        size_t baseline = 0;
        Speedup speedup;
        bool outputs_agree = false;
    };

    size_t environment = 0;
    BenchCase what;
    double flop = 0;
    /// Milliseconds, one for each round: the median of its runs, and its very first run.
    Numbers times;
    Numbers first_times;
    /// A sample of what the first run computed.
    Numbers outputs;
    std::optional<long long> gpu_load;
    std::optional<long long> gpu_memory_mb;
    std::optional<Comparison> comparison;
};

struct BenchTarget {
    Environment environment;
    /// The module that computes, such as tensorflow or tflite_runtime. Empty when its import failed.
    std::string runtime;
    std::string version;
    std::string python;
    Numbers import_times;
    std::vector<BenchCase> unsupported;
};

struct Bench {
    std::vector<BenchTarget> targets;
    /// Those of one case stand together.
    std::vector<Series> results;
    int rounds = 0;
    Findings findings;
};

/// Times each workload in each environment, in rounds of fresh processes whose order turns. An environment that fails
/// gets a finding, and the others go on. Fails when one is no environment. `machine` is this computer.
Result<Bench> bench(const BenchOptions& options, const Machine& machine, const Catalog& catalog, Progress& progress);

/// Orders the results, holds each to the first of its case, and adds findings for outputs that are wrong or disagree.
void compare_results(Bench& bench);

/// A, B and so on, by which reports and findings name the environments.
std::string contestant_letter(size_t index);

Text case_words(const BenchCase& what);

}  // namespace tensorup
