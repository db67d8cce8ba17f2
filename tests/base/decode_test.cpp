#include "base/decode.h"

#include "base/credentials.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

using namespace std::string_literals;

TEST(Decode, ReadsWhatEditorsAndShellsWrite) {
    EXPECT_EQ(decode_text("\xEF\xBB\xBFtf"), "tf");
    EXPECT_EQ(decode_text("\xFF\xFEt\0\x2D\x4E"s), "t中");
    EXPECT_EQ(decode_text("\xFE\xFF\0t\x4E\x2D"s), "t中");
    EXPECT_EQ(decode_text("\xFF\xFE\0\0t\0\0\0"s), "t");
    EXPECT_EQ(decode_text("\xFF\xFE\x3D\xD8\x00\xDE"s), "😀");
    EXPECT_EQ(decode_text("caf\xE9 \x80"), "café €");
}

RC_GTEST_PROP(Decode, FindsUtf16WithoutAMark, ()) {
    const auto text = *rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange<char>(' ', '~')));
    const bool little = *rc::gen::arbitrary<bool>();
    std::string wide;
    for (const char c : text) {
        wide += little ? std::string{c, '\0'} : std::string{'\0', c};
    }
    RC_ASSERT(decode_text(wide) == text);
}

RC_GTEST_PROP(Decode, MakesAnyBytesPrintable, (const std::string& bytes)) {
    const auto once = printable_utf8(bytes);
    RC_ASSERT(printable_utf8(once) == once);
    RC_ASSERT(decode_text("tf" + once) == "tf" + once);
    RC_ASSERT(!contains(once, "\x1B"));
}

TEST(Strings, SplitsLinesOfEveryKind) {
    EXPECT_EQ(split_lines("a\r\n\r\nb\rc\n"), (Strings{"a", "", "b", "c"}));
}

TEST(Strings, HidesPasswordsInAddressesOnly) {
    EXPECT_EQ(hide_passwords("at https://me:p@ss@host/a@b and me@host"), "at https://****@host/a@b and me@host");
    EXPECT_EQ(hide_passwords("git+ssh://git@host/repo"), "git+ssh://git@host/repo");
}

}  // namespace
}  // namespace tensorup
