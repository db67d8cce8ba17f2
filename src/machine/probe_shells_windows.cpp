// Four unrelated programs are called bash.exe, and Bazel works with MSYS2's. None is run: WSL's would start a Linux.

#include <set>

#include "machine/probe_system.h"
#include "os/registry.h"
#include "os/system.h"

namespace tensorup {
namespace {

std::vector<fs::path> bash_places() {
    auto places = folders_in_path(variable("BAZEL_SH").value_or(""));
    for (const auto& folder : search_path()) {
        places.push_back(folder / "bash.exe");
    }
    std::vector<fs::path> roots;
    for (const std::string hive : {"HKCU", "HKLM"}) {
        for (const auto& key : registry_subkeys(hive + R"(\Software\Microsoft\Windows\CurrentVersion\Uninstall)")) {
            if (registry_text(key, "DisplayName").value_or("").starts_with("MSYS2")) {
                append(roots, folders_in_path(registry_text(key, "InstallLocation").value_or("")));
            }
        }
        append(roots, folders_in_path(registry_text(hive + R"(\Software\GitForWindows)", "InstallPath").value_or("")));
    }
    // The installer's default, then Chocolatey's.
    for (const char* folder : {R"(\msys64)", R"(\tools\msys64)"}) {
        append(roots, folders_in_path(variable("SystemDrive").value_or("C:") + folder));
    }
    for (const auto& root : roots) {
        places.push_back(root / R"(usr\bin\bash.exe)");
    }
    return places;
}

/// pacman keeps a folder NAME-VERSION-RELEASE for each package.
std::optional<Version> package_version(const std::vector<fs::path>& packages, const std::string& name) {
    for (const auto& package : packages) {
        const auto entry = to_utf8(package.filename());
        if (const auto rest = entry.starts_with(name + "-") ? split(entry.substr(name.size()), "-") : Strings();
            rest.size() == 2) {
            if (auto version = Version::parse(rest[0])) {
                return version;
            }
        }
    }
    return std::nullopt;
}

std::vector<Tool> msys2_tools(const fs::path& root) {
    const auto packages = list_folder(root / R"(var\lib\pacman\local)");
    std::vector<Tool> tools = {{"msys2", package_version(packages, "msys2-runtime"), to_utf8(root)}};
    for (const std::string name : {"bash", "git", "patch", "unzip", "rsync"}) {
        if (const auto program = root / R"(usr\bin)" / (name + ".exe"); is_program(program)) {
            tools.push_back({"msys2-" + name, package_version(packages, name), to_utf8(program)});
        }
    }
    return tools;
}

}  // namespace

std::vector<Tool> probe_shells() {
    std::vector<Tool> tools;
    std::set<std::string> seen;
    for (const auto& bash : bash_places()) {
        const auto folder = bash.parent_path();
        const auto above = folder.parent_path();
        const auto root = lower(to_utf8(above.filename())) == "usr" ? above.parent_path() : above;
        if (!is_program(bash) || !seen.insert(path_identity(root)).second) {
            continue;
        }
        if (path_identity(folder) == path_identity(system_folder()) ||
            lower(to_utf8(folder.filename())) == "windowsapps") {
            tools.push_back({"wsl-bash", std::nullopt, to_utf8(bash)});
        } else if (is_program(root / R"(usr\bin\pacman.exe)")) {
            append(tools, msys2_tools(root));
        } else if (const auto git = root / R"(cmd\git.exe)"; is_program(git)) {
            tools.push_back({"git-bash", file_version(git), to_utf8(bash)});
        } else {
            tools.push_back({is_file(folder / "cygwin1.dll") ? "cygwin-bash" : "bash", std::nullopt, to_utf8(bash)});
        }
    }
    return tools;
}

}  // namespace tensorup
