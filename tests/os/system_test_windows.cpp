#include "os/entries.h"
#include "os/hardware.h"
#include "os/lock.h"
#include "os/process.h"
#include "os/registry.h"
#include "support/bare_windows.h"

namespace tensorup {
namespace {

using namespace std::chrono_literals;
using WindowsFiles = FolderTest;
using WindowsProcess = FolderTest;

TEST_F(WindowsFiles, GoPast260Characters) {
    const std::string name = "张 伟/" + std::string(150, 'a') + "/" + std::string(150, 'b') + "/file.txt";
    const auto file = write(name, "text");
    EXPECT_EQ(read_text(file, 99).value(), "text");
    EXPECT_EQ(list_folder(file.parent_path()), std::vector{file});
    EXPECT_TRUE(move_path(file, file.parent_path() / "moved"));
    EXPECT_TRUE(remove_tree(folder() / to_path("张 伟")));
    EXPECT_TRUE(list_folder(folder()).empty());
}

TEST_F(WindowsFiles, AreRemovedThoughReadOnly) {
    const auto file = write("git/object", "");
    SetFileAttributesW(file.c_str(), FILE_ATTRIBUTE_READONLY);
    EXPECT_TRUE(remove_tree(folder() / "git"));
    EXPECT_FALSE(path_exists(file));
}

TEST_F(WindowsFiles, HaveOneIdentityInAnyCase) {
    EXPECT_EQ(path_identity(write("Ärger/File", "")), path_identity(folder() / to_path("ärger\\.\\FILE")));
    EXPECT_EQ(for_system(LR"(\\server\share\a\..\b)").native(), LR"(\\?\UNC\server\share\b)");
}

TEST_F(WindowsProcess, PassesQuotesAndBackslashes) {
    const Strings words = {R"(C:\a b\)", R"(\")", R"(\\" \\)", "*", "it's", "a\tb", "%PATH%", "😀"};
    Command command{{MISBEHAVE, "echo"}};
    append(command.arguments, words);
    EXPECT_EQ(run_process(command).out, "[" + join(words, "][") + "]");
}

TEST_F(WindowsProcess, GivesACmdFileItsArgumentsAsText) {
    const auto script = write("a b/tool.cmd", "@\"" + to_utf8(absolute_path(MISBEHAVE)) + "\" echo %*\r\n");
    const auto stem = to_utf8(fs::path(script).replace_extension());
    EXPECT_EQ(run_process({{stem, "a b", "x&echo y", "numpy<2", "a|b", "(c)", ""}, {}, folder()}).out,
              "[a b][x&echo y][numpy<2][a|b][(c)][]");
    EXPECT_EQ(run_process({{stem, "two\nlines"}}).ending, Ending::not_started);
}

TEST_F(WindowsProcess, EndsGrandchildrenToo) {
    // The child's child holds this file open, which keeps it from being removed.
    const auto held = folder() / "held";
    for (auto limit = 500ms; !path_exists(held) && limit < 100s; limit *= 3) {
        EXPECT_EQ(run_process({{MISBEHAVE, "delegate"}, {}, folder()}, {.time_limit = limit}).ending,
                  Ending::timed_out);
    }
    ASSERT_TRUE(path_exists(held));
    EXPECT_TRUE(remove_tree(held));
}

TEST_F(WindowsProcess, ConvertsWhatAChildWrites) {
    const auto file = write("said", "caf\xE9\nna\xC3\xAFve\n");
    EXPECT_EQ(run_process({{MISBEHAVE, "show", to_utf8(file)}}).out, narrow(widen("caf\xE9", CP_ACP)) + "\nnaïve\n");
    EXPECT_EQ(decode_child_line("ung\x81ltig", 1252, 850), "ungültig");
    EXPECT_EQ(decode_child_line("ung\xFCltig", 1252, 850), "ungültig");
    EXPECT_EQ(decode_child_line("\xBE\xDC\xBE\xF8\xB7\xC3\xCE\xCA", 936, 936), "拒绝访问");
}

TEST(WindowsTerminal, OfMsysIsKnownByItsPipe) {
    const auto is_terminal = [](const std::wstring& name) {
        const auto pipe = own_handle(
            CreateNamedPipeW((LR"(\\.\pipe\)" + name).c_str(), PIPE_ACCESS_OUTBOUND, 0, 1, 0, 0, 0, nullptr));
        return pipe && is_msys_terminal(pipe.get());
    };
    const auto own = std::to_wstring(GetCurrentProcessId());
    EXPECT_TRUE(is_terminal(L"msys-" + own + L"-pty0-to-master"));
    EXPECT_FALSE(is_terminal(L"msys-" + own + L"-pipe-0x1"));
}

TEST_F(BareWindows, HasTheBuildNumberThatTheRegistryGives) {
    const std::string key = R"(HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
    put(key, "CurrentMajorVersionNumber", 10);
    put(key, "CurrentBuildNumber", "26100");
    EXPECT_EQ(system_facts().version, "10.0.26100");
}

TEST_F(BareWindows, NeverRunsAProgramFromTheCurrentFolder) {
    write("bin/Tool.CMD", "");
    set("PATH", ".;bin;\"" + at("bin") + "\"");
    EXPECT_EQ(search_path(), std::vector{to_path(at("bin"))});
    EXPECT_EQ(path_identity(find_program("tool").value()), path_identity(folder() / "bin/Tool.CMD"));
}

}  // namespace
}  // namespace tensorup
