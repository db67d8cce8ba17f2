#include "env/install/environment_python.h"

#include "binary/binary.h"
#include "machine/probe.h"
#include "machine/probe_pythons.h"
#include "machine/probe_system.h"
#include "messages/advice.h"
#include "messages/install.h"
#include "messages/probe.h"
#include "messages/verify.h"
#include "os/mapped_file.h"
#include "os/venv_config.h"

namespace tensorup {
namespace {

Finding no_python_in(const Environment& environment) {
    return error(Cause::broken_install, msg::verify::no_python({.env = to_utf8(environment.root)}));
}

/// "3.11.2" from "3.11.2.final.0" or "3.11.2-h1234_0_cpython".
std::optional<Version> leading_version(std::string_view text) {
    auto numbers = split(text.substr(0, text.find_first_not_of("0123456789.")), ".");
    numbers.resize(std::min<size_t>(numbers.size(), 3));
    return numbers.size() < 2 ? std::nullopt : Version::parse(join(numbers, "."));
}

/// Each place that may tell the version and the kind, the most exact first.
Strings python_descriptions(const fs::path& root) {
    Strings texts = {venv_setting(root, "version_info"), venv_setting(root, "version")};
    const auto add_names = [&](const fs::path& folder, std::string_view start) {
        for (const auto& entry : list_folder(folder)) {
            if (const auto name = to_utf8(entry.filename()); name.starts_with(start) && !name.ends_with(".zip")) {
                texts.push_back(name.substr(start.size()));
            }
        }
    };
    add_names(root / "conda-meta", "python-");
    for (const auto& site : site_folders(root)) {
        const auto name = to_utf8(site.parent_path().filename());
        texts.push_back(name.substr(std::min(name.find_first_of("23"), name.size())));
    }
    // virtualenv before 20 on Windows copies python36.dll.
    for (const auto& entry : list_folder(root / "Scripts")) {
        if (const auto name = to_utf8(entry.filename()); name.starts_with("python") && name.ends_with(".dll")) {
            texts.push_back(name.substr(6, 1) + "." + name.substr(7));
        }
    }
    return texts;
}

std::string variant_of(const fs::path& root, const Strings& descriptions) {
    const auto sites = site_folders(root);
    const auto library = sites.empty() ? "" : to_utf8(sites[0].parent_path().filename());
    if (lower(venv_setting(root, "implementation")) == "pypy" || library.starts_with("pypy") ||
        is_folder(root / "lib_pypy")) {
        return "pypy";
    }
    const auto is_free_threaded = [](const std::string& text) {
        return leading_version(text) && (text.ends_with('t') || text.ends_with("t.json"));
    };
    const auto base = to_utf8(to_path(venv_setting(root, "executable")).stem());
    return std::any_of(descriptions.begin(), descriptions.end(), is_free_threaded) ||
                   (base.starts_with("python3") && base.ends_with('t'))
               ? "free-threaded"
               : "";
}

}  // namespace

Result<Python> read_environment_python(const Environment& environment) {
    const auto program = environment.python();
    if (!program) {
        return fail(no_python_in(environment).with_fix(msg::advice::broken_fix()));
    }
    const auto descriptions = python_descriptions(environment.root);
    Python python{.bits = 64,
                  .path = to_utf8(*program),
                  .variant = variant_of(environment.root, descriptions),
                  .vc_runtime = own_vc_runtime(*program)};
    for (const auto& text : descriptions) {
        if (!python.version) {
            python.version = leading_version(text);
        }
    }
    if (!python.version) {
        return fail(no_python_in(environment).with_fix(msg::install::python_fix()));
    }
    // A venv's launcher is for the same architecture as the Python that it starts.
    if (const auto mapped = MappedFile::open(*program); mapped && format_of(mapped->bytes())) {
        const auto binary = read_binary(mapped->bytes(), python.path).value_or(Binary());
        python.bits = binary.arch == "x86" || binary.arch == "arm" ? 32 : 64;
        if (binary.arch == "aarch64" && binary.format == Format::pe) {
            python.variant = "arm64";
        }
    }
    return python;
}

Result<> check_python_runs(const Environment& environment) {
    if (environment.kind == Environment::Kind::nothing) {
        return {};
    }
    const auto read = read_environment_python(environment);
    TRY(read);
    // A virus scanner or a folder in the cloud can hold up a healthy one for long.
    const auto [python, outcome] = ask_python(to_path(read->path), probe_time_limit() * 12);
    if (outcome.ending == Ending::timed_out) {
        return fail(Cause::timeout, msg::probe::no_answer({.what = python.path}));
    }
    if (!python.version) {
        const auto lines = split(outcome.detail + "\n" + outcome.err, "\r\n");
        const auto broken = no_python_in(environment).with_fix(msg::install::python_fix());
        return fail(lines.empty() ? broken : broken.with_evidence(lines.back().substr(0, 300)));
    }
    if (python.version->series() != read->version->series() || python.variant != read->variant) {
        const auto words = [](const Python& one) { return std::string(trim(one.version->text() + " " + one.variant)); };
        return fail(error(Cause::python_version,
                          msg::install::python_differs(
                              {.env = to_utf8(environment.root), .files = words(*read), .real = words(python)}))
                        .with_fix(msg::install::other_folder()));
    }
    return {};
}

}  // namespace tensorup
