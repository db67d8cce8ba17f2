#include "env/snapshot/interpreter.h"

#include "machine/probe.h"
#include "messages/doctor.h"
#include "messages/install.h"
#include "messages/probe.h"
#include "messages/verify.h"
#include "os/system.h"
#include "os/venv_config.h"

namespace tensorup {
namespace {

// Runs on Python 2 and 3, and imports only what is built in. Asking tensorup's hook for TensorFlow would load CUDA.
constexpr const char* state_question = R"(
import sys
lines = ["version " + sys.version.split()[0], "bits %d" % (64 if sys.maxsize > 2 ** 32 else 32)]
lines += ["path %s" % folder for folder in sys.path]
lines += ["settled " + name for name in list(sys.modules) + list(sys.builtin_module_names) if "." not in name]
sys.path[:] = [folder for folder in sys.path if folder]
for name in sys.argv[1:] if sys.version_info >= (3, 4) else []:
    spec = None
    for finder in sys.meta_path:
        try:
            spec = spec or type(finder).__module__ != "_tensorup_cuda" and finder.find_spec(name, None)
        except Exception:
            pass
    lines.append("module %s %s" % (name, spec and spec.origin != "namespace" and spec.origin or ""))
encoding = "utf-8" if sys.platform == "win32" else sys.getfilesystemencoding()
def own(name, end):
    with open("/proc/self/" + name, "rb") as file:
        text = file.read()
    return (text if bytes is str else text.decode(encoding, "surrogateescape")).split(end)
if sys.platform.startswith("linux"):
    try:
        lines += ["library-path " + one[16:] for one in own("environ", "\0") if one.startswith("LD_LIBRARY_PATH=")]
        lines += ["mapped " + one[one.index("/"):] for one in own("maps", "\n") if " r-x" in one and "/" in one]
        lines.append("program " + __import__("posix").readlink("/proc/self/exe"))
    except EnvironmentError:
        pass
text = "".join("\ntensorup " + line for line in lines) + "\n"
getattr(sys.stdout, "buffer", sys.stdout).write(text if bytes is str else text.encode(encoding, "surrogateescape"))
)";

std::pair<std::string, std::string> first_word_and_rest(const std::string& text) {
    const auto space = std::min(text.find(' '), text.size());
    return {text.substr(0, space), text.substr(std::min(space + 1, text.size()))};
}

InterpreterState parse_state(const std::string& output) {
    InterpreterState state{.searches_current_folder = false};
    Strings identities;
    for (const auto& line : split_lines(output)) {
        const auto [mark, told] = first_word_and_rest(line);
        const auto [key, value] = first_word_and_rest(mark == "tensorup" ? told : "");
        if (key == "version") {
            state.version = Version::parse(value.substr(0, value.find('+')));
        } else if (key == "bits") {
            state.is_32_bit = value == "32";
        } else if (key == "path" && value.empty()) {
            state.searches_current_folder = true;
        } else if (key == "path" && !has(identities, path_identity(to_path(value)))) {
            // A venv on Fedora has its packages on the path twice, as lib64 is a link to lib.
            identities.push_back(path_identity(to_path(value)));
            state.path.push_back(absolute_path(to_path(value)));
        } else if (key == "settled") {
            state.settled_modules.push_back(value);
        } else if (key == "module") {
            const auto [name, origin] = first_word_and_rest(value);
            const auto file = to_path(origin);
            state.modules[name] = file.stem() == "__init__" ? file.parent_path() : file;
        } else if (key == "library-path") {
            state.library_path = value;
        } else if (key == "mapped") {
            state.mapped_libraries.push_back(to_path(value));
        } else if (key == "program") {
            state.program = to_path(value);
        }
    }
    return state;
}

/// The last line that names an error. What follows a fatal one is a list of threads.
std::optional<std::string> last_complaint(const Outcome& outcome) {
    const auto lines = split(outcome.detail + "\n" + outcome.err, "\r\n");
    const auto named =
        std::find_if(lines.rbegin(), lines.rend(), [](const auto& l) { return contains(lower(l), "error"); });
    return lines.empty() ? std::nullopt : std::optional((named != lines.rend() ? *named : lines.back()).substr(0, 300));
}

Finding why_python_failed(const Environment& environment, const Command& command, const Outcome& outcome) {
    if (outcome.ending == Ending::timed_out) {
        return warning(Cause::timeout, msg::probe::no_answer({.what = command.arguments[0]}));
    }
    auto finding = error(Cause::broken_install, msg::verify::no_python({.env = to_utf8(environment.root)}));
    const auto complaint = last_complaint(outcome);
    // A variable is blamed only if Python starts without it.
    for (const char* name : {"PYTHONHOME", "PYTHONPATH", "LD_PRELOAD", "LD_LIBRARY_PATH"}) {
        auto without = command;
        without.variables[name] = std::nullopt;
        if (const auto value = variable(name); value && run_process(without, {.time_limit = probe_time_limit()}).ok()) {
            finding.cause = Cause::wrong_environment;
            finding.summary = msg::doctor::variable_stops_python({.name = name, .value = *value});
            return (complaint ? finding.with_evidence(*complaint) : finding)
                .with_fix(msg::doctor::unset({.name = name}));
        }
    }
    const auto home = venv_setting(environment.root, "home");
    const bool base_gone = !home.empty() && (!environment.python() || list_folder(to_path(home)).empty() ||
                                             (host_os() == Os::windows && !path_exists(to_path(home) / "python.exe")));
    if (base_gone || complaint) {
        finding = finding.with_evidence(base_gone ? msg::doctor::base_gone({.home = home}) : Text(*complaint));
    }
    return finding.with_fix(msg::install::python_fix());
}

}  // namespace

Result<InterpreterState> ask_interpreter(const Environment& environment, const fs::path& python,
                                         const Strings& modules) {
    Command command{{to_utf8(python), "-B", "-c", state_question}, activation_variables(environment.layout())};
    append(command.arguments, modules);
    const auto outcome = run_process(command, {.time_limit = probe_time_limit() * 4});
    auto state = parse_state(outcome.out);
    if (!outcome.ok() || !state.version) {
        return fail(why_python_failed(environment, command, outcome));
    }
    return state;
}

}  // namespace tensorup
