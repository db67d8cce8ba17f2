// Windows' text formats, which need no Windows to test.

#include "os/command_line.h"
#include "os/proxy.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

std::string drawn_from(const std::string& characters) {
    return *rc::gen::container<std::string>(rc::gen::elementOf(characters));
}

TEST(WindowsProxy, ServesEverySchemeOrEachItsOwn) {
    const auto one = parse_windows_proxy("proxy:8080", "*.uni.edu;10.*;<local>").value();
    EXPECT_EQ(one.https, "http://proxy:8080");
    EXPECT_EQ(one.exceptions, "localhost,127.0.0.1,::1,.uni.edu,10.0.0.0/8");
    const auto each = parse_windows_proxy("http=a:1;HTTPS=b:2;ftp=c:3", "").value();
    EXPECT_EQ(each.http + " " + each.https, "http://a:1 http://b:2");
    EXPECT_TRUE(parse_windows_proxy("a:1", "<local>", "http://me@nexus:81/simple")->exceptions.ends_with(",nexus"));
    EXPECT_FALSE(parse_windows_proxy("a:1", "x;*"));
    EXPECT_FALSE(parse_windows_proxy("ftp=c:3;https=", ""));
}

RC_GTEST_PROP(WindowsProxy, NeverYieldsAWildcardOrABareAddress, ()) {
    if (const auto proxy = parse_windows_proxy(drawn_from("htps=;:/ a1"), drawn_from("*.;<>, a1"))) {
        RC_ASSERT(contains(proxy->http + proxy->https, "://"));
        RC_ASSERT(!contains(proxy->exceptions, "*"));
        RC_ASSERT(!contains(proxy->exceptions, ",,"));
    }
}

RC_GTEST_PROP(BatchLine, KeepsEverySignOfCmdInsideQuotes, ()) {
    bool quoted = false;
    for (const char c : batch_command_line({drawn_from("a\"\\&|<>^( "), drawn_from("a\"\\&")}).value_or("\"")) {
        quoted = quoted != (c == '"');
        RC_ASSERT(quoted || !contains("&|<>^(", std::string(1, c)));
    }
    RC_ASSERT(!quoted);
}

}  // namespace
}  // namespace tensorup
