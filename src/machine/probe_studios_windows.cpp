// The installers' records only say where to look, since they outlive a deleted folder. What is reported is on the disk.

#include <nlohmann/json.hpp>
#include <set>

#include "machine/probe.h"
#include "machine/probe_system.h"
#include "machine/probe_tools.h"
#include "os/process.h"
#include "os/registry.h"
#include "os/system.h"

namespace tensorup {
namespace {

/// An installation, from a state.json or from an entry of vswhere's list.
void add_instance(const nlohmann::json& instance, std::vector<Tool>& studios) {
    const auto text = [&](const char* key) {
        const auto found = instance.find(key);
        return found != instance.end() && found->is_string() ? found->get<std::string>() : "";
    };
    studios.push_back({"visual-studio", Version::parse(text("installationVersion")), text("installationPath")});
}

/// From 2017 on. Reading the installer's files takes no process, and vswhere serves when they are gone.
void add_recorded_studios(std::vector<Tool>& studios) {
    std::vector<fs::path> caches = {below("ProgramData", R"(Microsoft\VisualStudio\Packages)")};
    for (const char* key :
         {R"(HKLM\SOFTWARE\Policies\Microsoft\VisualStudio\Setup)", R"(HKLM\SOFTWARE\Microsoft\VisualStudio\Setup)"}) {
        append(caches, folders_in_path(registry_text(key, "CachePath").value_or("")));
    }
    std::erase(caches, fs::path());
    for (const auto& cache : caches) {
        for (const auto& instance : list_folder(cache / "_Instances")) {
            add_instance(
                nlohmann::json::parse(read_text(instance / "state.json", 8U << 20U).value_or(""), nullptr, false),
                studios);
        }
    }
    std::erase_if(studios, [](const Tool& studio) { return studio.path.empty(); });
    const auto vswhere = below("ProgramFiles(x86)", R"(Microsoft Visual Studio\Installer\vswhere.exe)");
    if (studios.empty() && is_program(vswhere)) {
        const auto listed =
            run_process({{to_utf8(vswhere), "-all", "-prerelease", "-products", "*", "-format", "json", "-utf8"}},
                        {.time_limit = probe_time_limit()});
        const auto list = nlohmann::json::parse(listed.out, nullptr, false);
        for (size_t i = 0; list.is_array() && i < list.size(); ++i) {
            add_instance(list[i], studios);
        }
    }
}

void add_older_studios(std::vector<Tool>& studios) {
    const std::string key = R"(HKLM\SOFTWARE\WOW6432Node\Microsoft\VisualStudio\SxS\)";
    for (const char* version : {"15.0", "14.0"}) {
        studios.push_back({"visual-studio", Version(version), registry_text(key + "VS7", version).value_or("")});
    }
    // The Build Tools of 2015 register only their VC folder.
    for (const auto& folder : folders_in_path(registry_text(key + "VC7", "14.0").value_or(""))) {
        studios.push_back({"visual-studio", Version("14.0"), to_utf8(folder.parent_path())});
    }
    for (const auto& folder : folders_in_path(variable("VS140COMNTOOLS").value_or(""))) {
        studios.push_back({"visual-studio", Version("14.0"), to_utf8(folder.parent_path().parent_path())});
    }
}

void add_default_studios(std::vector<Tool>& studios) {
    for (const auto& [folder, version] : {std::pair("18", "18"), {"2022", "17"}, {"2019", "16"}, {"2017", "15"}}) {
        for (const char* programs : {"ProgramFiles", "ProgramFiles(x86)"}) {
            for (const auto& edition :
                 list_folder(below(programs, std::string(R"(Microsoft Visual Studio\)") + folder))) {
                studios.push_back({"visual-studio", Version(version), to_utf8(edition)});
            }
        }
    }
}

/// Those that run on x64 and make x64 code. Toolset 14.NN holds compiler 19.NN, but for a few updates that the file's
/// own version gets right.
std::vector<Tool> compilers_of(const fs::path& studio) {
    std::vector<Tool> compilers;
    const auto add = [&](const fs::path& cl, const std::string& usual) {
        if (is_program(cl)) {
            const auto version = file_version(cl);
            compilers.push_back({"msvc", version ? version : Version::parse(usual), to_utf8(cl)});
        }
    };
    for (const auto& toolset : list_folder(studio / R"(VC\Tools\MSVC)")) {
        const auto version = Version::parse(to_utf8(toolset.filename()));
        add(toolset / R"(bin\Hostx64\x64\cl.exe)", version ? "19." + std::to_string(version->number(1)) : "");
    }
    add(studio / R"(VC\bin\amd64\cl.exe)", "19.00");
    return compilers;
}

std::vector<Tool> windows_sdks() {
    std::vector<Tool> sdks;
    for (const auto& [value, folder] : {std::pair("KitsRoot10", "10"), {"KitsRoot81", "8.1"}}) {
        std::vector<fs::path> roots;
        for (const std::string software : {R"(HKLM\SOFTWARE\WOW6432Node)", R"(HKLM\SOFTWARE)"}) {
            append(roots,
                   folders_in_path(
                       registry_text(software + R"(\Microsoft\Windows Kits\Installed Roots)", value).value_or("")));
        }
        roots.push_back(below("ProgramFiles(x86)", std::string(R"(Windows Kits\)") + folder));
        std::erase(roots, fs::path());
        for (const auto& root : roots) {
            // Visual Studio 2015 leaves a version that holds only the C runtime's headers.
            auto includes = list_folder(root / "Include");
            includes.push_back(root / "Include");
            for (const auto& include : includes) {
                if (is_file(include / R"(um\Windows.h)")) {
                    const auto version = Version::parse(to_utf8(include.filename()));
                    sdks.push_back({"windows-sdk", version.value_or(Version(folder)), to_utf8(include)});
                }
            }
        }
    }
    return sdks;
}

std::vector<Tool> clang_cls(const std::vector<Tool>& studios) {
    auto folders = search_path();
    for (const auto& root : folders_in_path(registry_text(R"(HKLM\SOFTWARE\WOW6432Node\LLVM\LLVM)").value_or(""))) {
        folders.push_back(root / "bin");
    }
    folders.push_back(below("ProgramFiles", R"(LLVM\bin)"));
    for (const auto& studio : studios) {
        folders.push_back(to_path(studio.path) / R"(VC\Tools\Llvm\x64\bin)");
    }
    std::vector<Tool> found;
    for (const auto& folder : folders) {
        if (const auto program = folder / "clang-cl.exe"; !folder.empty() && is_program(program)) {
            const auto version = file_version(program);
            found.push_back({"clang-cl", version ? version : program_version(program), to_utf8(program)});
        }
    }
    return found;
}

void keep_first_of_each_path(std::vector<Tool>& tools) {
    std::set<std::string> seen;
    std::vector<Tool> kept;
    for (const auto& tool : tools) {
        if (seen.insert(path_identity(to_path(tool.path))).second) {
            kept.push_back({tool.name, tool.version, to_utf8(absolute_path(to_path(tool.path)))});
        }
    }
    tools = kept;
}

}  // namespace

std::vector<Tool> probe_studios() {
    std::vector<Tool> studios;
    add_recorded_studios(studios);
    add_older_studios(studios);
    add_default_studios(studios);
    std::erase_if(studios, [](const Tool& studio) {
        const auto root = to_path(studio.path);
        return root.empty() || !(is_folder(root / "VC") || is_folder(root / "Common7"));
    });
    auto tools = studios;
    for (const auto& studio : studios) {
        append(tools, compilers_of(to_path(studio.path)));
    }
    append(tools, windows_sdks());
    append(tools, clang_cls(studios));
    keep_first_of_each_path(tools);
    return tools;
}

}  // namespace tensorup
