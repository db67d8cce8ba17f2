// Registry entries and folders as the installers leave them. The programs in them are empty files, or a copy of one
// that has a version resource.

#include "machine/probe_cuda.h"
#include "machine/probe_pythons.h"
#include "machine/probe_system.h"
#include "os/entries.h"
#include "os/registry.h"
#include "support/bare_windows.h"

namespace tensorup {
namespace {

class WindowsProbe : public BareWindows {
  protected:
    void files(const std::string& root, const Strings& names) const {
        for (const auto& name : names) {
            write(to_utf8(to_path(root) / to_path(name)), "");
        }
    }

    /// A file whose version resource says 19.29.30159.
    void versioned(const std::string& name) const { write(name, read_bytes(MISBEHAVE, 1U << 26U).value()); }

    std::string relative(const std::string& path) const {
        return replace_all(path.substr(at("").size() + 1), "\\", "/");
    }

    Strings listed(const std::vector<Tool>& tools) const {
        Strings lines;
        for (const auto& tool : tools) {
            lines.push_back(join({tool.name, tool.version ? tool.version->text() : "?", relative(tool.path)}, " "));
        }
        return lines;
    }

    Strings pythons() const {
        Strings lines;
        for (const auto& python : probe_pythons()) {
            lines.push_back(python.origin + " " + relative(python.path));
        }
        return lines;
    }
};

TEST_F(WindowsProbe, FindsNothingOnABareMachine) {
    EXPECT_TRUE(probe_studios().empty() && probe_shells().empty() && probe_cuda().empty() && probe_pythons().empty());
    const auto facts = probe_windows();
    EXPECT_EQ(facts.long_paths, false);
    EXPECT_EQ(facts.wsl2, Strings());
}

TEST_F(WindowsProbe, FindsPythonsByPep514AndCondaOnce) {
    files("", {"张伟/Python310/python.exe", "Python36-32/python.exe", "Other/py thon.exe",
               "USERPROFILE/miniconda3/python.exe", "USERPROFILE/miniconda3/conda-meta/history",
               "USERPROFILE/miniconda3/envs/tf/python.exe", "D/far/python.exe",
               "APPDATA/uv/python/cpython-3.12/python.exe"});
    put(R"(HKCU\Software\Python\PythonCore\3.10\InstallPath)", "", at("张伟/Python310") + "\\");
    put(R"(HKLM\Software\WOW6432Node\Python\PythonCore\3.6-32\InstallPath)", "", at("Python36-32"));
    put(R"(HKLM\Software\Python\Company\1\InstallPath)", "ExecutablePath", at("Other/py thon.exe"));
    put(R"(HKLM\Software\Python\PythonCore\3.7\InstallPath)", "", at("deleted"));
    put(R"(HKLM\Software\Python\ContinuumAnalytics\Anaconda39-64\InstallPath)", "",
        upper(at("USERPROFILE/miniconda3")));
    write("USERPROFILE/.conda/environments.txt", at("D/far") + "\r\n");
    EXPECT_EQ(pythons(), (Strings{"registry 张伟/Python310/python.exe", "registry Other/py thon.exe",
                                  "conda USERPROFILE/MINICONDA3/python.exe", "registry Python36-32/python.exe",
                                  "uv APPDATA/uv/python/cpython-3.12/python.exe",
                                  "conda USERPROFILE/miniconda3/envs/tf/python.exe", "conda D/far/python.exe"}));
}

TEST_F(WindowsProbe, ReadsBothFormsOfTheLaunchersList) {
    files("", {"new one/python.exe", "old/python.exe"});
    write("bin/py.cmd", "@echo  -V:3.12 *        " + at("new one/python.exe") + "\r\n@echo  -3.7-64   " +
                            at("old/python.exe") + " *\r\n");
    set("PATH", at("bin"));
    EXPECT_EQ(pythons(), (Strings{"launcher new one/python.exe", "launcher old/python.exe"}));
}

TEST_F(WindowsProbe, TellsTheStoresStubFromTheStoresPython) {
    const std::string aliases = "LOCALAPPDATA/Microsoft/WindowsApps";
    files("", {aliases + "/python.exe", aliases + "/Microsoft.DesktopAppInstaller_8wekyb3d8bbwe/python.exe",
               "real/python.exe"});
    set("PATH", at(aliases) + ";" + at("real"));
    EXPECT_EQ(pythons(), (Strings{"store-stub " + aliases + "/python.exe", "path real/python.exe"}));
    set("PATH", at("real") + ";" + at(aliases));
    EXPECT_EQ(pythons(), Strings{"path real/python.exe"});
    const auto app = aliases + "/PythonSoftwareFoundation.Python.3.11_qbz5n2kfra8p0/python.exe";
    write(app, "");
    EXPECT_EQ(pythons(), (Strings{"path real/python.exe", "store " + app}));
}

TEST_F(WindowsProbe, SeesTheRuntimeBesideAPythonAlsoFromItsVenv) {
    versioned("conda/msvcp140.dll");
    write("venv/pyvenv.cfg", "home = " + at("conda") + "\r\nversion = 3.9.1\r\n");
    EXPECT_EQ(own_vc_runtime(folder() / "conda/python.exe"), Version("19.29.30159"));
    EXPECT_EQ(own_vc_runtime(folder() / "venv/Scripts/python.exe"), Version("19.29.30159"));
    EXPECT_FALSE(own_vc_runtime(folder() / "plain/python.exe"));
}

TEST_F(WindowsProbe, FindsVisualStudioFrom2015To2026) {
    const auto record = [&](const std::string& id, const std::string& root, const std::string& version) {
        write("ProgramData/Microsoft/VisualStudio/Packages/_Instances/" + id + "/state.json",
              R"({"installationPath": ")" + replace_all(at(root), "\\", "\\\\") + R"(", "installationVersion": ")" +
                  version + "\"}");
    };
    record("1", "D/VS", "16.11.34407.143");
    record("2", "uninstalled", "17.4.1");
    write("ProgramData/Microsoft/VisualStudio/Packages/_Instances/3/state.json", "{\"installationPath\": [");
    files("D/VS/VC/Tools", {"MSVC/14.16.27023/bin/HostX64/x64/cl.exe", "MSVC/14.28.29910/include/vector"});
    versioned("D/VS/VC/Tools/MSVC/14.29.30133/bin/Hostx64/x64/cl.exe");
    versioned("D/VS/VC/Tools/Llvm/x64/bin/clang-cl.exe");
    put(R"(HKLM\SOFTWARE\WOW6432Node\Microsoft\VisualStudio\SxS\VC7)", "14.0", at("VS14/VC") + "\\");
    set("VS140COMNTOOLS", at("vs14/Common7/Tools") + "\\");
    write("VS14/VC/bin/amd64/cl.exe", "");
    const std::string newest = "ProgramFiles/Microsoft Visual Studio/18/Community";
    write(newest + "/VC/Tools/MSVC/14.50.35717/bin/Hostx64/x64/cl.exe", "");
    write("ProgramFiles(x86)/Microsoft Visual Studio/2022/BuildTools/Common7/IDE/no-cpp", "");
    EXPECT_EQ(listed(probe_studios()),
              (Strings{"visual-studio 16.11.34407.143 D/VS", "visual-studio 14.0 VS14", "visual-studio 18 " + newest,
                       "visual-studio 17 ProgramFiles(x86)/Microsoft Visual Studio/2022/BuildTools",
                       "msvc 19.16 D/VS/VC/Tools/MSVC/14.16.27023/bin/Hostx64/x64/cl.exe",
                       "msvc 19.29.30159 D/VS/VC/Tools/MSVC/14.29.30133/bin/Hostx64/x64/cl.exe",
                       "msvc 19.00 VS14/VC/bin/amd64/cl.exe",
                       "msvc 19.50 " + newest + "/VC/Tools/MSVC/14.50.35717/bin/Hostx64/x64/cl.exe",
                       "clang-cl 19.29.30159 D/VS/VC/Tools/Llvm/x64/bin/clang-cl.exe"}));
}

TEST_F(WindowsProbe, CountsOnlyWholeSdks) {
    put(R"(HKLM\SOFTWARE\WOW6432Node\Microsoft\Windows Kits\Installed Roots)", "KitsRoot10", at("Kits") + "\\");
    files("Kits/Include", {"10.0.10240.0/ucrt/stdio.h", "10.0.22621.0/um/Windows.h"});
    write("ProgramFiles(x86)/Windows Kits/8.1/Include/um/Windows.h", "");
    EXPECT_EQ(listed(probe_studios()), (Strings{"windows-sdk 10.0.22621.0 Kits/Include/10.0.22621.0",
                                                "windows-sdk 8.1 ProgramFiles(x86)/Windows Kits/8.1/Include"}));
}

TEST_F(WindowsProbe, TellsTheBashesApart) {
    files("Git", {"bin/bash.exe", "usr/bin/bash.exe", "usr/bin/patch.exe", "cmd/git.exe"});
    files("", {"WindowsApps/bash.exe", "cygwin/bin/bash.exe", "cygwin/bin/cygwin1.dll"});
    files("m/usr/bin", {"bash.exe", "pacman.exe", "patch.exe"});
    files("m/var/lib/pacman/local",
          {"msys2-runtime-3.5.4-2/desc", "bash-5.2.037-1/desc", "bash-completion-2.14.0-1/desc", "patch-2.7.6-3/desc"});
    const std::string key = R"(HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\{1})";
    put(key, "DisplayName", "MSYS2 64bit");
    put(key, "InstallLocation", at("m"));
    set("PATH", join({at("WindowsApps"), at("Git/bin"), at("Git/usr/bin"), at("cygwin/bin")}, ";"));
    EXPECT_EQ(
        listed(probe_shells()),
        (Strings{"wsl-bash ? WindowsApps/bash.exe", "git-bash ? Git/bin/bash.exe", "cygwin-bash ? cygwin/bin/bash.exe",
                 "msys2 3.5.4 m", "msys2-bash 5.2.037 m/usr/bin/bash.exe", "msys2-patch 2.7.6 m/usr/bin/patch.exe"}));
}

TEST_F(WindowsProbe, FindsCudaWhereItsInstallersPutIt) {
    const std::string usual = "ProgramFiles/NVIDIA GPU Computing Toolkit/CUDA/v9.0";
    write(usual + "/version.txt", "CUDA Version 9.0.176\r\n");
    files(usual, {"bin/cudnn64_7.dll", "extras/CUPTI/libx64/cupti64_90.dll"});
    set("CUDA_PATH_V9_0", at(usual));
    write("D/cuda/version.json", R"({"cuda": {"name": "CUDA SDK", "version": "11.2.2"}})");
    put(R"(HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA\v11.2)", "InstallDir", at("D/cuda"));
    write("SystemDrive/tools/cuda/include/cudnn_version.h", "#define CUDNN_MAJOR 8\r\n#define CUDNN_MINOR 1\r\n");
    EXPECT_EQ(listed(probe_cuda()),
              (Strings{"cuda 9.0.176 " + usual, "cudnn 7 " + usual, "cupti 9.0.176 " + usual + "/extras/CUPTI/libx64",
                       "cuda 11.2.2 D/cuda", "cudnn 8.1.0 SystemDrive/tools/cuda"}));
}

TEST_F(WindowsProbe, ReadsRightsAndWsl) {
    put(R"(HKLM\SYSTEM\CurrentControlSet\Control\FileSystem)", "LongPathsEnabled", 1);
    put(R"(HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\AppModelUnlock)", "AllowDevelopmentWithoutDevLicense", 1);
    for (const auto& [name, flags] :
         {std::pair<std::string, DWORD>("Ubuntu", 15), {"Legacy", 7}, {"docker-desktop", 15}}) {
        const auto key = R"(HKCU\Software\Microsoft\Windows\CurrentVersion\Lxss\{)" + name + "}";
        put(key, "DistributionName", name);
        put(key, "Flags", flags);
    }
    const auto facts = probe_windows();
    EXPECT_EQ(facts.long_paths, true);
    EXPECT_EQ(facts.symlinks, true);
    EXPECT_EQ(facts.wsl2, Strings{"Ubuntu"});
}

TEST_F(WindowsProbe, TellsAStalePath) {
    files("", {"Known/a", "ProgramFiles/new/a", "mine;1/a"});
    set("PATH", at("known") + "\\");
    put(R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment)", "Path",
        at("Known") + ";%ProgramFiles%\\new;;" + at("deleted"), REG_EXPAND_SZ);
    put(R"(HKCU\Environment)", "Path", "\"" + at("mine;1") + "\"");
    EXPECT_EQ(probe_windows().stale_path, (Strings{at("ProgramFiles/new"), at("mine;1")}));
}

}  // namespace
}  // namespace tensorup
