#include "bazel/find.h"
#include "bazel/secret_flags.h"
#include "cli/commands.h"
#include "cli/request_arguments.h"
#include "fetch/bundle.h"
#include "os/system.h"
#include "report/fetch_report.h"

namespace tensorup {
namespace {

void declare_fetch(Options& options, Arguments& arguments) {
    auto& own = arguments.fetch;
    options.text("--checkout", own.checkout, "DIR", say("help.fetch-checkout"));
    options.text("--tf", arguments.tensorflow, "VERSION", say("help.fetch-tf"));
    options.text("--sha256", own.source_sha256, "HASH", say("help.fetch-sha256"));
    options.flag("--all", own.all, say("help.fetch-all"));
    declare_network(options, arguments.network);
    options.text("--bazel", own.bazel, "FILE|VERSION", say("help.fetch-bazel"));
    options.flag("--no-ask", own.no_ask, say("help.fetch-no-ask"));
    options.texts("--target", own.targets, "LABEL", say("help.fetch-target"));
    options.texts("--config", own.configs, "NAME", say("help.fetch-config"));
    options.texts("--repo-env", own.variables, "NAME=VALUE", say("help.fetch-repo-env"));
    options.texts("--bazelrc", own.rc_files, "FILE", say("help.fetch-bazelrc"));
    options.text("--python", arguments.python, "VERSION", say("help.fetch-python"));
    options.text("--cuda", arguments.cuda, "VERSION", say("help.fetch-cuda"));
    options.text("--cudnn", own.cudnn, "VERSION", say("help.fetch-cudnn"));
    options.texts("--nvidia", own.nvidia, "PRODUCT=VERSION", say("help.fetch-nvidia"));
    options.text("-r,--requirements", arguments.project, "FILE", say("help.fetch-requirements"));
    options.text("--distdir", own.distdir, "DIR", say("help.fetch-distdir"));
    options.text("--machine", arguments.machine, "FILE", say("help.fetch-machine"));
    options.text("--bundle", own.bundle, "FILE", say("help.fetch-bundle"));
    options.flag("--allow-missing", own.allow_missing, say("help.fetch-allow-missing"));
    options.text("--from-bundle", own.from_bundle, "FILE", say("help.fetch-from-bundle"));
    auto list = options.flag("--list", own.list, say("help.fetch-list"));
    for (const char* other : {"--add", "--nvidia", "--bundle", "--from-bundle"}) {
        list.excludes(other);
    }
    options.flag("-v,--verbose", arguments.verbose, say("help.fetch-verbose"));
}

Result<Strings> fetch_bazel_flags(const Arguments& arguments) {
    Strings flags;
    for (const auto& name : arguments.fetch.configs) {
        flags.push_back("--config=" + name);
    }
    const auto& cudnn = arguments.fetch.cudnn;
    const std::vector<std::pair<std::string, Strings>> versions = {
        {arguments.python, python_flags(arguments.python)},
        {arguments.cuda, {"--repo_env=HERMETIC_CUDA_VERSION=" + arguments.cuda}},
        {cudnn, {"--repo_env=HERMETIC_CUDNN_VERSION=" + cudnn}}};
    for (const auto& [version, its_flags] : versions) {
        if (!version.empty() && !Version::parse(version)) {
            return fail(cause::bad_input, say("fetch.bad-version", {{"text", version}}));
        }
        append(flags, version.empty() ? Strings() : its_flags);
    }
    for (const auto& setting : arguments.fetch.variables) {
        if (setting.starts_with('=') || !contains(setting, "=")) {
            return fail(cause::bad_input, say("fetch.bad-variable", {{"text", setting}}));
        }
        flags.push_back("--repo_env=" + setting);
    }
    return conceal_flags(flags);
}

/// With nothing else to get, the current folder is the checkout.
fs::path fetch_checkout_of(const Arguments& arguments) {
    const auto& own = arguments.fetch;
    if (!own.checkout.empty() || !arguments.tensorflow.empty()) {
        return to_path(own.checkout.empty() ? "tensorflow-" + replace_all(arguments.tensorflow, "/", "-")
                                            : own.checkout);
    }
    const bool is_workspace = !workspace_file(".", false).empty() || is_file("MODULE.bazel");
    const bool stands_alone = !own.from_bundle.empty() || !arguments.network.add.empty() || Version::parse(own.bazel);
    const bool other_work = !own.nvidia.empty() || !arguments.project.empty() || (stands_alone && !is_workspace);
    return other_work ? "" : ".";
}

Result<FetchOptions> read_fetch_options(const Arguments& arguments) {
    const auto& own = arguments.fetch;
    const auto flags = fetch_bazel_flags(arguments);
    TRY(flags);
    const auto machine = read_machine_argument(arguments);
    TRY(machine);
    const auto platform = *machine ? FetchPlatform::of(machine->value_or(Machine())) : FetchPlatform::here();
    TRY(platform);
    FetchOptions options{.checkout = fetch_checkout_of(arguments),
                         .platform = *platform,
                         .machine = *machine,
                         .list_only = own.list,
                         .everything = own.all,
                         .bazel_version = is_file(to_path(own.bazel)) ? std::nullopt : Version::parse(own.bazel),
                         .ask_bazel = !own.no_ask,
                         .bazel_flags = *flags,
                         .targets = own.targets,
                         .distdir = to_path(own.distdir),
                         .source = arguments.tensorflow,
                         .source_sha256 = own.source_sha256,
                         .from_bundle = to_path(own.from_bundle),
                         .bundle = to_path(own.bundle),
                         .allow_missing = own.allow_missing};
    if (!own.bazel.empty() && !options.bazel_version) {
        options.bazel = is_file(to_path(own.bazel)) ? absolute_path(to_path(own.bazel))
                                                    : find_program(own.bazel).value_or(to_path(own.bazel));
    }
    if (options.source.empty() && !options.source_sha256.empty()) {
        return fail(cause::bad_input, say("fetch.hash-of-nothing"));
    }
    if (!options.source.empty() && own.list) {
        return fail(error(cause::bad_input, say("fetch.list-of-nothing")).with_fix(say("fetch.list-of-nothing-fix")));
    }
    if (is_folder(options.bundle)) {
        return fail(cause::bad_input, say("fetch.bundle-is-folder", {{"path", own.bundle}}));
    }
    if (!options.bundle.empty()) {
        TRY(check_bundle_target(options.bundle));
    }
    options.platform.python = arguments.python.empty() ? platform->python : Version::parse(arguments.python);
    std::transform(own.rc_files.begin(), own.rc_files.end(), std::back_inserter(options.rc_files), to_path);
    auto cuda = Version::parse(arguments.cuda);
    for (const auto& text : own.nvidia) {
        const auto request = parse_nvidia_request(text);
        TRY(request);
        options.nvidia.push_back(*request);
        cuda = request->product == "cuda" ? Version::parse(request->version) : cuda;
    }
    for (auto& request : options.nvidia) {
        request.cuda = cuda;
    }
    if (!arguments.project.empty()) {
        const auto project = read_project(to_path(arguments.project));
        TRY(project);
        options.packages = *project;
    }
    return options;
}

Result<int> run_fetch(const Arguments& arguments, const Catalog& catalog, Console& console) {
    const auto options = read_fetch_options(arguments);
    TRY(options);
    auto network = read_network(arguments.network);
    TRY(network);
    network->offline = network->offline || !options->from_bundle.empty();
    const auto cache = read_cache_argument(arguments.network);
    TRY(cache);
    if (!options->list_only) {
        catch_interrupts();
    }
    Downloader downloader(*cache, *network, console);
    const auto outcome = fetch(*options, downloader, catalog);
    TRY(outcome);
    return console.finish(arguments.json ? "" : fetch_text(*options, *outcome, *cache, arguments.verbose, console.text),
                          arguments.json ? fetch_json(*options, *outcome, downloader, console.json) : "",
                          outcome->findings);
}

}  // namespace

Subcommand fetch_command() {
    return {"fetch", say("help.fetch"), declare_fetch, run_fetch};
}

}  // namespace tensorup
