#include "os/sha256.h"
#include "support/support.h"

namespace tensorup {
namespace {

using Files = FolderTest;

TEST_F(Files, RefusesToReadPastTheLimit) {
    const auto file = write("中 文/a.txt", std::string(2049, 'x'));
    EXPECT_EQ(read_bytes(file, 2049)->size(), 2049);
    EXPECT_TRUE(contains(words(read_bytes(file, 2048).error().summary), "larger than 2 KB"));
}

TEST_F(Files, NamesWhatCannotBeRead) {
    for (const auto& path : {folder(), folder() / "missing"}) {
        const auto problem = read_text(path, 100).error();
        EXPECT_EQ(problem.cause, Cause::bad_input);
        EXPECT_TRUE(contains(words(problem.summary), to_utf8(path)));
    }
}

TEST_F(Files, LeavesNothingBehindAFailedWrite) {
    write("taken/inside", "");
    EXPECT_FALSE(write_file(folder() / "taken", "text"));
    EXPECT_EQ(list_folder(folder()), std::vector{folder() / "taken"});
}

TEST_F(Files, GivesTheCauseOfAnError) {
    EXPECT_EQ(file_error("a", std::make_error_code(std::errc::no_space_on_device)).cause, Cause::disk_full);
    EXPECT_EQ(file_error("a", std::make_error_code(std::errc::read_only_file_system)).cause, Cause::permission);
}

TEST(Sha256, MatchesThePublishedExample) {
    EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace tensorup
