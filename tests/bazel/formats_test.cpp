#include "bazel/bazelrc.h"
#include "bazel/overlay_fs.h"
#include "bazel/patch.h"
#include "bazel/rules_log.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

using Bazelrc = FolderTest;

TEST_F(Bazelrc, FollowsImportsAndConfigurations) {
    write(".bazelrc",
          "common --noenable_bzlmod --enable_platform_specific_config # --repo_env=NO=1\n"
          "build:linux --repo_env OS=linux\nbuild:windows --repo_env=OS=windows\ntest --repo_env=NO=1\n"
          "build:cuda --config=inner \\\n --repo_env=CUDA=\"12 5\"\nbuild:inner --config=cuda\n"
          "try-import %workspace%/configured\ntry-import %workspace%/absent\nimport .bazelrc\n");
    write("configured", "build --action_env PYTHON='3.11'\n");
    const auto plain = read_bazelrc(folder(), {}, {}, Os::windows).value();
    EXPECT_EQ(plain.variables, (TextFiles{{"OS", "windows"}, {"PYTHON", "3.11"}}));
    EXPECT_EQ(plain.modules, false);
    EXPECT_EQ(read_bazelrc(folder(), {}, {"--config=cuda", "--repo_env=PYTHON=3.9"}, Os::linux).value().variables,
              (TextFiles{{"CUDA", "12 5"}, {"OS", "linux"}, {"PYTHON", "3.9"}}));
}

RC_GTEST_PROP(BazelrcWords, GivesBackWordsThatAreEscaped, (const Strings& words)) {
    std::string line;
    for (const auto& word : words) {
        line += " \"" + replace_all(replace_all(word, "\\", "\\\\"), "\"", "\\\"") + "\"";
    }
    RC_ASSERT(bazelrc_words(line + " # comment") == words);
}

RC_GTEST_PROP(Patch, ReplacesALineWhereverTheHunkSaysThatItIs, ()) {
    const auto before = *rc::gen::inRange<size_t>(0, 40);
    const auto claimed = std::to_string(*rc::gen::inRange(0, 90));
    const auto diff = "--- a/f\t2020\n+++ b/f\n@@ -" + claimed + ",2 +1,3 @@\n context\n--- old\n+new\n+\n";
    std::optional<std::string> content = std::string(before, '\n') + "context\n-- old\nend\n";
    auto other = content;
    RC_ASSERT(apply_patch(diff, 1, "f", content));
    RC_ASSERT(content == std::string(before, '\n') + "context\nnew\n\nend\n");
    RC_ASSERT(!apply_patch(diff, 1, "f", content));
    RC_ASSERT((apply_patch(diff, 0, "f", other) && other != content));
}

RC_GTEST_PROP(OverlayPath, NeverClimbs, ()) {
    const auto parts = *rc::gen::container<Strings>(rc::gen::elementOf(Strings{"..", ".", "", "a", " .."}));
    RC_ASSERT(!contains(overlay_path("/@x", join(parts, "/")), ".."));
}

std::string field(int number, const std::string& content) {
    const auto size = content.size();
    return (number == 0 ? "" : std::string(1, static_cast<char>(number * 8 + 2))) +
           std::string{static_cast<char>(size % 128 + 128), static_cast<char>(size / 128)} + content;
}

RC_GTEST_PROP(RulesLog, GivesTheDownloadsBeforeAnyCut, ()) {
    const std::string hash(64, 'a');
    const auto first =
        field(0, field(2, "repository @@one") + field(5, field(1, "u") + field(1, "v") + field(3, hash)));
    const auto log = first + field(0, field(3, "a program")) + field(0, field(4, "\x20\x01" + field(1, "w")));
    const auto size = *rc::gen::inRange<size_t>(0, log.size() + 1);
    const auto found = read_rules_log(log.substr(0, size));
    RC_ASSERT(found.archives.size() == (size >= first.size() ? 1U : 0U));
    RC_ASSERT(found.unresolved.size() == (size == log.size() ? 1U : 0U));
    RC_ASSERT(
        (found.archives.empty() || (found.archives[0].name == "one" && found.archives[0].urls == Strings{"u", "v"})));
}

}  // namespace
}  // namespace tensorup
