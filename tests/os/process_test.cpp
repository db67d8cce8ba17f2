#include "os/process.h"

#include "support/support.h"

namespace tensorup {
namespace {

using namespace std::chrono_literals;
using Process = FolderTest;

TEST_F(Process, PassesEachArgumentUnchanged) {
    const auto outcome = run_process({{MISBEHAVE, "echo", "a b", "", "$(x); \"q\" \\", "中"}});
    EXPECT_TRUE(outcome.ok());
    EXPECT_EQ(outcome.out, "[a b][][$(x); \"q\" \\][中]");
}

TEST_F(Process, SetsVariablesAndFolder) {
    EXPECT_EQ(run_process({{MISBEHAVE, "variable", "A"}, {{"A", "1 2"}}}).out, "1 2");
    EXPECT_EQ(run_process({{MISBEHAVE, "variable", "PATH"}, {{"PATH", std::nullopt}}}).out, "(unset)");
    EXPECT_EQ(run_process({{MISBEHAVE, "folder"}, {}, folder()}).out, to_utf8(folder().filename()));
}

TEST_F(Process, TellsHowAChildEnded) {
    const auto failed = run_process({{MISBEHAVE, "exit", "3"}});
    EXPECT_EQ(failed.status, 3);
    EXPECT_EQ(trim(failed.err), "giving up");
    EXPECT_EQ(run_process({{MISBEHAVE, "illegal"}}).ending, Ending::illegal_instruction);
    EXPECT_EQ(run_process({{MISBEHAVE, "abort"}}).ending, Ending::crashed);
    EXPECT_EQ(run_process({{"no-such-program-anywhere"}}).ending, Ending::not_started);
    EXPECT_EQ(run_process({{to_utf8(write("plain.txt", "text"))}}).ending, Ending::not_started);
}

TEST_F(Process, EndsAChildThatHangs) {
    EXPECT_EQ(run_process({{MISBEHAVE, "hang"}}, {.time_limit = 100ms}).ending, Ending::timed_out);
}

TEST_F(Process, KeepsTheEndOfAFloodAndPassesOnEveryLine) {
    size_t lines = 0;
    const auto outcome = run_process({{MISBEHAVE, "flood"}}, {.on_line = [&](std::string_view) { ++lines; }});
    EXPECT_EQ(lines, 40001);
    EXPECT_TRUE(outcome.out.ends_with("last"));
    EXPECT_LT(outcome.out.size(), 9U << 20U);
}

}  // namespace
}  // namespace tensorup
