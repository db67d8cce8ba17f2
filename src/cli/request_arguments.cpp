#include "cli/request_arguments.h"

#include "cli/project_arguments.h"
#include "env/install/target.h"
#include "machine/machine_json.h"
#include "messages/cli.h"
#include "messages/help.h"
#include "python/wheel_name.h"

namespace tensorup {
namespace {

Finding not_a_version(const char* option, const std::string& text, const char* example) {
    return error(Cause::bad_input,
                 msg::cli::bad_version({.example = example, .option = option, .text = text.substr(0, 80)}));
}

Result<Range> read_range(const char* option, const std::string& text, const char* example) {
    const auto range = text.empty() || lower(text) == "latest" ? Range() : Range::parse_loose(text);
    if (!range) {
        return fail(not_a_version(option, text, example));
    }
    return *range;
}

Result<std::string> read_wheel_argument(const Arguments& arguments, const Range& tensorflow) {
    const auto file = absolute_path(to_path(arguments.wheel));
    if (!is_file(file)) {
        return fail(Cause::bad_input, msg::cli::no_wheel({.file = arguments.wheel}));
    }
    const auto wheel = parse_wheel_name(to_utf8(file));
    if (!wheel || !is_tensorflow(wheel->package)) {
        return fail(Cause::bad_input, msg::cli::not_a_wheel({.file = arguments.wheel}));
    }
    if (!tensorflow.contains(wheel->version) || (!arguments.route.empty() && arguments.route != "wheel") ||
        !arguments.build_system.empty()) {
        return fail(Cause::bad_input, msg::cli::wheel_contradicts({.version = wheel->version}));
    }
    return to_utf8(file);
}

}  // namespace

void declare_device(Options& options, Arguments& arguments, const Text& gpu_help, const Text& cpu_help) {
    options.flag("--gpu", arguments.gpu, gpu_help);
    options.flag("--cpu", arguments.cpu, cpu_help).excludes("--gpu");
}

void declare_request(Options& options, Arguments& arguments) {
    options.text("--tf", arguments.tensorflow, "VERSION", msg::help::tf());
    options.text("--python", arguments.python, "VERSION", msg::help::python());
    declare_device(options, arguments, msg::help::gpu(), msg::help::cpu());
    options.text("--cuda", arguments.cuda, "VERSION", msg::help::cuda()).excludes("--cpu");
    options.choice("--route", arguments.route, {"wheel", "conda", "source"}, msg::help::route());
    options.text("-r,--requirements", arguments.project, "FILE", msg::help::requirements());
    options.flag("--newest", arguments.newest, msg::help::newest());
    options.choice("--build-system", arguments.build_system, {"bazel", "cmake"}, msg::help::build_system());
    options.text("--machine", arguments.machine, "FILE", msg::help::machine());
}

void declare_verification(Options& options, Arguments& arguments) {
    options.text("--env", arguments.environment, "DIR", msg::help::env());
    options.number("--timeout", arguments.timeout, "SECONDS", 1000000, msg::help::timeout());
}

Result<Request> read_request(const Arguments& arguments) {
    const auto tensorflow = read_range("--tf", arguments.tensorflow, "2.10");
    const auto python = read_range("--python", arguments.python, "3.10");
    TRY(tensorflow);
    TRY(python);
    Request request{.tensorflow = *tensorflow,
                    .python = *python,
                    .device = asked_device(arguments),
                    .build_system = arguments.build_system,
                    .jupyter = arguments.jupyter,
                    .newest = arguments.newest};
    if (!arguments.cuda.empty()) {
        const auto cuda = Version::parse(arguments.cuda.substr(0, arguments.cuda.find(".x")));
        if (!cuda) {
            return fail(not_a_version("--cuda", arguments.cuda, "11.2"));
        }
        request.cuda = cuda->first(std::min<size_t>(cuda->size(), 2));
    }
    for (const auto route : {Route::wheel, Route::conda, Route::source}) {
        if (arguments.route == route_name(route)) {
            request.route = route;
        }
    }
    if (!request.build_system.empty() && request.route.value_or(Route::source) != Route::source) {
        return fail(Cause::bad_input, msg::cli::build_system_contradicts());
    }
    if (!arguments.wheel.empty()) {
        const auto wheel = read_wheel_argument(arguments, *tensorflow);
        TRY(wheel);
        request.wheel = *wheel;
    }
    if (names_project(arguments)) {
        return request;
    }
    if (!arguments.project.empty()) {
        auto project = read_project(to_path(arguments.project));
        TRY(project);
        request.project = std::move(*project);
    } else if (arguments.tensorflow.empty() && arguments.wheel.empty() && arguments.fetch.checkout.empty() &&
               arguments.command != "build" && looks_like_tensorflow_project(absolute_path("."))) {
        request.project.notes.push_back(
            note(Cause::harmless, msg::cli::unread_project({.command = arguments.command})));
    }
    return request;
}

Result<std::optional<Machine>> read_machine_argument(const Arguments& arguments) {
    if (arguments.machine.empty()) {
        return std::nullopt;
    }
    return read_machine(to_path(arguments.machine)).map([](Machine machine) {
        return std::optional(std::move(machine));
    });
}

Environment environment_to_read(const Arguments& arguments) {
    return Environment::at(arguments.environment.empty() ? default_environment(true) : to_path(arguments.environment));
}

Device asked_device(const Arguments& arguments) {
    if (arguments.gpu) {
        return Device::gpu;
    }
    return arguments.cpu ? Device::cpu : Device::any;
}

std::optional<std::chrono::seconds> asked_time_limit(const Arguments& arguments) {
    return arguments.timeout > 0 ? std::optional(std::chrono::seconds(arguments.timeout)) : std::nullopt;
}

}  // namespace tensorup
