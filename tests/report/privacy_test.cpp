#include "report/privacy.h"

#include "messages/bench.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

const Identity on_linux{"/data/people/mkovacs", {"mkovacs"}, {"mkovacs-desk.lab.example.edu"}};
const Identity on_windows{"C:\\Users\\Zhang Wei", {"Zhang Wei", "al"}, {"LAPTOP-7Q2K"}};

std::string shared(const std::string& text, const Identity& identity = on_linux) {
    return words(anonymous({text}, identity).title);
}

TEST(Privacy, TheHomeFolderBecomesATilde) {
    EXPECT_EQ(shared("in /data/people/mkovacs/.venv:/data/people/mkovacs"), "in ~/.venv:~");
    EXPECT_EQ(shared("c:/users/zhang wei/env", on_windows), "~/env");
    EXPECT_EQ(shared(R"('C:\\Users\\Zhang Wei\\env')", on_windows), R"('~\\env')");
    EXPECT_EQ(shared("/usr/lib", {"/", {}, {}}), "/usr/lib");
}

TEST(Privacy, OtherPeoplesFoldersLoseTheirNames) {
    EXPECT_EQ(shared("/home/someone/lib"), "/home/<user>/lib");
    EXPECT_EQ(shared(R"(D:\Users\Ana Maria\x.dll and /mnt/c/Users/bob)"),
              R"(D:\Users\<user>\x.dll and /mnt/c/Users/<user>)");
    EXPECT_EQ(shared(R"(C:\Users\ZHANGW~1\AppData)", on_windows), R"(C:\Users\<user>\AppData)");
}

TEST(Privacy, OwnNamesGoWhereverTheyStand) {
    EXPECT_EQ(shared("/tmp/_bazel_mkovacs/x on MKOVACS-DESK"), "/tmp/_bazel_<user>/x on <host>");
    EXPECT_EQ(shared("hostname: mkovacs-desk.lab.example.edu"), "hostname: <host>");
    EXPECT_EQ(shared(R"(from \\files\share)"), R"(from \\<host>\share)");
}

TEST(Privacy, AShortOrCommonNameSparesOtherWords) {
    EXPECT_EQ(shared("install al/al, al2", on_windows), "install <user>/<user>, <user>2");
    EXPECT_EQ(shared("the root of it", {"/root", {"root"}, {"localhost"}}), "the root of it");
}

TEST(Privacy, OurOwnWordsAreNeverChanged) {
    const auto title = msg::bench::agree();
    EXPECT_EQ(words(anonymous({title}, {"", {"outputs"}, {}}).title), words(title));
}

TEST(Privacy, AddressesLoseCredentialsAndPrivateServers) {
    for (const auto* text : {"https://me:hunter2@mirror.corp.example/simple", "https://hunter2@mirror.corp.example/",
                             "https://mirror.corp.example/a.whl?sig=hunter2", "https://mirror.corp.example/t/hunter2/x",
                             "--remote_header=x-key=hunter2", "Authorization: Bearer hunter2", "API_KEY=hunter2",
                             "grpc://mirror.corp.example:9092: cannot resolve mirror.corp.example"}) {
        const auto left = shared(text);
        EXPECT_FALSE(contains(left, "hunter2") || contains(left, "corp")) << left;
    }
    EXPECT_EQ(shared("see https://github.com/tensorflow and http://127.0.0.1:80/"),
              "see https://github.com/tensorflow and http://127.0.0.1:80/");
}

TEST(Privacy, ReachesEveryPartOfAPage) {
    const Text name = msg::bench::in({.env = "mkovacs", .what = "it"});
    const auto page = anonymous({name,
                                 {{name,
                                   {{name, {name}}},
                                   {{name}, {{name}}},
                                   {name},
                                   {error(Cause::unknown, name).with_evidence(name).with_fix(name)},
                                   {{name, {{name, 1, name}}}}}}},
                                on_linux);
    const auto& [title, rows, table, lines, findings, charts, folded] = page.sections.at(0);
    for (const auto& text : {page.title, title, rows[0].label, rows[0].values[0], table.head[0], table.rows[0][0],
                             lines[0], findings[0].summary, findings[0].evidence[0].text, findings[0].fix[0],
                             charts[0].title, charts[0].bars[0].label, charts[0].bars[0].figure}) {
        EXPECT_EQ(words(text), "in <user>, it");
    }
}

RC_GTEST_PROP(Privacy, ANameNeverSurvivesWhateverSurroundsIt, (const std::string& before, const std::string& after)) {
    RC_ASSERT(!contains(shared(before + "mkovacs" + after), "mkovacs"));
}

}  // namespace
}  // namespace tensorup
