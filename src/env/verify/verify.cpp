// The CPU and the GPUs are tried in separate processes. TensorFlow sets up every GPU before its first operation on any
// device, so in one process a broken GPU would fail the CPU's checks too.

#include "env/verify/verify.h"

#include <nlohmann/json.hpp>

#include "env/failure.h"
#include "env/scripts.h"
#include "env/verify/expected_gpu.h"
#include "messages/verify.h"
#include "plan/steps.h"
#include "runner/shell.h"

namespace tensorup {
namespace {

using namespace std::chrono_literals;

/// What one run of verify.py told before it ended.
struct Events {
    std::string stage = "start";
    std::string device;
    bool cuda_build = false;
    /// Each check that was left out, with the package that it lacks.
    std::vector<std::pair<std::string, std::string>> skipped;
};

Text check_words(const std::string& name, const std::string& device) {
    const std::map<std::string, Text> names = {{"sum", msg::verify::sum()},
                                               {"matmul", msg::verify::matmul()},
                                               {"convolution", msg::verify::convolution()},
                                               {"gradient", msg::verify::gradient()},
                                               {"keras", msg::verify::keras()},
                                               {"data", msg::verify::data()},
                                               {"function", msg::verify::function()},
                                               {"summary", msg::verify::summary()},
                                               {"xla", msg::verify::xla()}};
    return msg::verify::check_on({.check = names.contains(name) ? names.at(name) : Text(name), .device = device});
}

void take_event(const nlohmann::json& event, Events& events, Verification& result) {
    if (event.contains("stage")) {
        events.stage = event.at("stage");
        events.device = event.value("device", "");
    } else if (event.contains("tensorflow")) {
        result.tensorflow = event.at("tensorflow");
        result.python = event.at("python");
        result.location = event.at("location");
        events.cuda_build = event.at("cuda_build");
    } else if (event.contains("skipped")) {
        events.skipped.emplace_back(event.at("skipped"), event.at("lacks"));
    } else if (event.contains("gpus")) {
        result.gpus = event.at("gpus").get<long long>();
        result.libraries = event.at("libraries").get<Strings>();
    } else {
        const Check check{event.at("device"), event.at("check"), event.at("wrong").is_null()};
        result.checks.push_back(check);
        if (!check.passed) {
            const auto numbers = event.at("wrong").get<Strings>();
            result.findings.push_back(
                error(Cause::wrong_result, msg::verify::wrong({.task = check_words(check.name, check.device)}))
                    .with_evidence(msg::verify::numbers({.expected = numbers.at(1), .got = numbers.at(0)})));
        }
    }
}

class Verifier {
  public:
    Verifier(const Environment& environment, const VerifyOptions& options, const Machine& machine,
             const Catalog& catalog, Scripts scripts)
        : environment_(environment),
          options_(options),
          machine_(machine),
          catalog_(catalog),
          scripts_(std::move(scripts)),
          record_(read_record(environment)) {}

    Verification run(Progress& progress) {
        progress.stage(msg::verify::on_cpu());
        const auto events = compute("cpu", {{"CUDA_VISIBLE_DEVICES", "-1"}}, 180s);
        check_location();
        for (const auto& [check, package] : events.skipped) {
            const Strings install = {environment_.layout().python(), "-m", "pip", "install", package};
            result_.findings.push_back(
                warning(Cause::package_conflict,
                        msg::verify::skipped({.package = package, .task = check_words(check, "CPU:0")}))
                    .with_fix(as_code(command_line(install, shell_of(host_os())))));
        }
        if (!has_error(result_.findings)) {
            try_gpus(events.cuda_build, progress);
        }
        if (options_.jupyter && !has_error(result_.findings)) {
            progress.stage(msg::verify::in_jupyter());
            run_cell();
        }
        sort_by_severity(result_.findings);
        return result_;
    }

  private:
    Outcome run_script(const Strings& arguments, Variables variables, std::chrono::seconds usual_limit) const {
        if (options_.keep_bytecode) {
            variables["PYTHONDONTWRITEBYTECODE"] = std::nullopt;
        }
        return scripts_.run(arguments, variables, options_.time_limit.value_or(usual_limit));
    }

    Events compute(const std::string& device, Variables variables, std::chrono::seconds usual_limit) {
        variables["TF_CPP_MIN_LOG_LEVEL"] = "0";
        outcome_ = run_script({"verify.py", device, "events"}, variables, usual_limit);
        Events events;
        scripts_.take_events("events", [&](const nlohmann::json& event) { take_event(event, events, result_); });
        if (!outcome_.ok() || events.stage != "done") {
            const bool on_gpu = events.stage == "devices" || events.device.starts_with("GPU");
            const auto task = common_stage_words(events.stage).value_or(check_words(events.stage, events.device));
            const auto finding = explain_failure(outcome_, task, on_gpu ? During::gpu : During::import, catalog_);
            // Everything else has passed by then, and programs that do not ask for XLA run without its tools.
            const bool only_xla = events.stage == "xla" && finding.cause == Cause::cuda_tools_missing;
            result_.findings.push_back(only_xla ? finding.as(Severity::warning) : finding);
        }
        return events;
    }

    /// With PYTHONPATH set, another TensorFlow may have done the computing.
    void check_location() {
        const auto python = Version::parse(result_.python);
        if (!python) {
            return;
        }
        const auto site = to_path(environment_.layout().site_packages(*python));
        const auto loaded = path_identity(to_path(result_.location));
        if (is_folder(site / "tensorflow") && !loaded.starts_with(path_identity(site)) &&
            path_identity(real_path(site / "tensorflow/__init__.py").parent_path()) != loaded) {
            result_.findings.push_back(
                error(Cause::shadowed_import, msg::verify::shadowed({.location = result_.location}))
                    .with_fix(msg::verify::shadowed_fix()));
        }
    }

    void try_gpus(bool cuda_build, Progress& progress) {
        const auto severity = gpu_expectation(options_.device, record_, machine_);
        if (!severity) {
            return;
        }
        if (!cuda_build) {
            result_.findings.push_back(error(Cause::no_gpu_build, msg::verify::cpu_build()).as(*severity));
            return;
        }
        // Of someone else's environment that is not known, so it gets the long limit without the announcement.
        const auto slow = record_ && !options_.slow_start ? record_->slow_start : options_.slow_start;
        progress.stage(slow == true ? msg::verify::on_gpu_slowly() : msg::verify::on_gpu());
        compute("gpu", {{"TF_FORCE_GPU_ALLOW_GROWTH", "true"}, {"TF_CPP_VMODULE", "dso_loader=1"}},
                slow == false ? 300s : 3600s);
        if (result_.gpus == 0) {
            result_.findings.push_back(why_gpu_unused(outcome_.err, environment_, machine_, catalog_).as(*severity));
        }
    }

    void run_cell() {
        const auto outcome = run_script({"run_cell.py", kernel_name}, {{"CUDA_VISIBLE_DEVICES", "-1"}}, 240s);
        result_.ran_cell = outcome.ok();
        if (!outcome.ok()) {
            result_.findings.push_back(explain_failure(outcome, msg::verify::running_cell(), During::import, catalog_));
        }
    }

    const Environment& environment_;
    const VerifyOptions& options_;
    const Machine& machine_;
    const Catalog& catalog_;
    Scripts scripts_;
    std::optional<Record> record_;
    Outcome outcome_;
    Verification result_;
};

}  // namespace

Verification verify(const Environment& environment, const VerifyOptions& options, const Machine& machine,
                    const Catalog& catalog, Progress& progress) {
    auto scripts = Scripts::in(environment, catalog);
    if (!scripts) {
        return {.findings = {scripts.error()}};
    }
    return Verifier(environment, options, machine, catalog, std::move(*scripts)).run(progress);
}

}  // namespace tensorup
