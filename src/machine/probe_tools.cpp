#include "machine/probe_tools.h"

#include <set>

#include "machine/parallel.h"
#include "machine/probe.h"
#include "os/places.h"
#include "os/process.h"
#include "os/system.h"

namespace tensorup {
namespace {

constexpr size_t largest_header = 4U << 20U;

/// "gcc" for gcc and gcc-12; nothing for gcc-ar and for programs of no interest.
std::optional<std::string> tool_name(const fs::path& file) {
    const auto name = replace_all(to_utf8(file.filename()), ".exe", "");
    for (const std::string tool : {"gcc", "clang", "bazel", "bazelisk", "cmake"}) {
        if (name == tool || (name.starts_with(tool + "-") && Version::parse(name.substr(tool.size() + 1)))) {
            return tool;
        }
    }
    return std::nullopt;
}

/// Bazelisk is often installed as `bazel`, and asked for its version it downloads one. Bazel itself is far larger.
bool is_bazelisk(const fs::path& program) {
    return contains(read_bytes(program, 16U << 20U).value_or(""), "BAZELISK_HOME") ||
           contains(to_utf8(real_path(program).filename()), "bazelisk");
}

Tool describe_tool(const Tool& found) {
    if (found.name.starts_with("bazel") && is_bazelisk(to_path(found.path))) {
        return {"bazelisk", std::nullopt, found.path};
    }
    return {found.name, program_version(to_path(found.path)), found.path};
}

std::optional<long long> defined_number(std::string_view header, const std::string& name) {
    const auto definition = "#define " + name + " ";
    const auto at = header.find(definition);
    const auto words =
        at == std::string_view::npos ? Strings() : split(header.substr(at + definition.size(), 40), " \r\n");
    return words.empty() ? std::nullopt : parse_integer(words[0]);
}

std::optional<Version> toolkit_version(const fs::path& root) {
    // version.json opens with the toolkit's own entry; version.txt, from before 11.1, holds nothing else.
    for (const char* file : {"version.json", "version.txt"}) {
        if (auto version =
                version_in_banner(replace_all(read_text(root / file, largest_header).value_or(""), "\n", " "))) {
            return version;
        }
    }
    for (const char* file : {"include/cuda.h", "targets/x86_64-linux/include/cuda.h"}) {
        if (const auto code = defined_number(read_bytes(root / file, largest_header).value_or(""), "CUDA_VERSION")) {
            return Version::parse(std::to_string(*code / 1000) + "." + std::to_string(*code % 1000 / 10));
        }
    }
    return std::nullopt;
}

std::optional<Version> cudnn_version(const fs::path& root) {
    for (const char* file :
         {"include/cudnn_version.h", "include/x86_64-linux-gnu/cudnn_version.h", "include/cudnn.h"}) {
        const auto header = read_bytes(root / file, largest_header).value_or("");
        if (const auto major = defined_number(header, "CUDNN_MAJOR")) {
            const auto part = [&](const char* name) {
                return std::to_string(defined_number(header, name).value_or(0));
            };
            return Version::parse(std::to_string(*major) + "." + part("CUDNN_MINOR") + "." + part("CUDNN_PATCHLEVEL"));
        }
    }
    // Without the headers, the version is in the name of the file that libcudnn.so.N links to.
    for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu"}) {
        for (int major = 12; major >= 5; --major) {
            if (const auto link = root / folder / ("libcudnn.so." + std::to_string(major)); is_file(link)) {
                return Version::parse(replace_all(to_utf8(real_path(link).filename()), "libcudnn.so.", ""));
            }
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Version> version_in_banner(std::string_view banner) {
    // What stands in brackets is the packager's: "gcc (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0".
    std::string outside;
    int depth = 0;
    for (const char c : banner) {
        depth += c == '(' ? 1 : 0;
        outside += depth > 0 ? ' ' : c;
        depth -= c == ')' && depth > 0 ? 1 : 0;
    }
    for (const auto& word : split(outside, " \r\n\",")) {
        if (auto version = Version::parse(word.substr(0, word.find_first_not_of("0123456789.")));
            version && version->size() > 1) {
            return version;
        }
    }
    return std::nullopt;
}

std::optional<Version> program_version(const fs::path& program) {
    // Away from the current folder, where a Bazel wrapper would follow .bazelversion.
    const auto outcome = run_process({{to_utf8(program), "--version"}, {{"LC_ALL", "C"}}, program.root_path()},
                                     {.time_limit = probe_time_limit()});
    return outcome.ok() ? version_in_banner(outcome.out) : std::nullopt;
}

std::vector<Tool> cuda_tools_in(const fs::path& root) {
    std::vector<Tool> tools;
    for (const auto& [name, version] :
         {std::pair{"cuda", toolkit_version(root)}, std::pair{"cudnn", cudnn_version(root)}}) {
        if (version) {
            tools.push_back({name, version, to_utf8(root)});
        }
    }
    return tools;
}

std::vector<Tool> probe_tools() {
    std::vector<Tool> found;
    std::set<fs::path> seen;
    for (const auto& folder : search_path()) {
        for (const auto& file : seen.insert(real_path(folder)).second ? list_folder(folder) : std::vector<fs::path>()) {
            if (const auto name = tool_name(file); name && is_program(file) && seen.insert(real_path(file)).second) {
                found.push_back({*name, std::nullopt, to_utf8(file)});
            }
        }
    }
    auto tools = map_in_parallel(found, describe_tool);
    for (const auto& root : cuda_places()) {
        if (seen.insert(real_path(root)).second) {
            append(tools, cuda_tools_in(real_path(root)));
        }
    }
    return tools;
}

}  // namespace tensorup
