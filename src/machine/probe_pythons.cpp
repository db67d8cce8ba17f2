#include "machine/probe_pythons.h"

#include <set>

#include "machine/parallel.h"
#include "machine/probe.h"
#include "machine/probe_system.h"
#include "os/places.h"
#include "os/process.h"
#include "os/system.h"

namespace tensorup {
namespace {

// Runs on Python 2 and 3 and imports nothing, which keeps it fast and safe from files in the current folder.
constexpr const char* python_question = R"(
import sys
name = getattr(getattr(sys, "implementation", 0), "name", "pypy" if "PyPy" in sys.version else "cpython")
if "t" in getattr(sys, "abiflags", "") or "free-threading" in sys.version:
    name = "free-threaded"
if sys.platform in ("msys", "cygwin"):
    name = sys.platform
if sys.platform == "win32" and name == "cpython":
    name = "mingw" if "MSC" not in sys.version else "arm64" if "ARM64" in sys.version else name
sys.stdout.write("\ntensorup %s %d %s\n" % (sys.version.split()[0], 64 if sys.maxsize > 2 ** 32 else 32, name))
)";

}  // namespace

std::pair<Python, Outcome> ask_python(const fs::path& program, std::chrono::milliseconds time_limit) {
    Python python{.path = to_utf8(program), .vc_runtime = own_vc_runtime(program)};
    const auto outcome = run_probe({{python.path, "-E", "-S", "-B", "-c", python_question}}, time_limit);
    for (const auto& line : split_lines(outcome.ok() ? outcome.out : "")) {
        if (const auto words = split(line, " "); words.size() == 4 && words[0] == "tensorup") {
            python.version = Version::parse(words[1].substr(0, words[1].find('+')));
            python.bits = parse_integer(words[2]);
            python.variant = words[3] == "cpython" ? "" : words[3];
        }
    }
    return {python, outcome};
}

Python describe_python(const fs::path& program) {
    return ask_python(program, probe_time_limit()).first;
}

std::vector<Python> probe_pythons() {
    std::vector<PythonPlace> places;
    std::set<std::string> seen;
    for (const auto& place : python_places()) {
        // A venv's interpreter is a link to its base, and both are worth listing.
        const auto prefix = place.program.parent_path().parent_path();
        const bool in_venv = is_file(prefix / "pyvenv.cfg");
        // Every Windows has the stub. It matters only where it is what `python` starts.
        const bool hidden_stub = place.origin == store_stub && !places.empty();
        if (!hidden_stub && is_program(place.program) &&
            seen.insert(path_identity(in_venv ? prefix : place.program)).second) {
            places.push_back({place.program, in_venv ? "venv" : place.origin});
        }
    }
    return map_in_parallel(places, [](const PythonPlace& place) {
        auto python =
            place.origin == store_stub ? Python{.path = to_utf8(place.program)} : describe_python(place.program);
        python.origin = place.origin;
        return python;
    });
}

}  // namespace tensorup
