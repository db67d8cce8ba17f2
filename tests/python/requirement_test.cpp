#include "python/requirement.h"

#include "python/marker.h"
#include "python/wheel_name.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

TEST(Requirement, ReadsEveryPart) {
    const auto read = parse_requirement("TensorFlow_GPU [And-Cuda] ( >= 1.13 , <2 ) ; os_name == 'nt'").value();
    EXPECT_EQ(read.text(), "tensorflow-gpu[and-cuda]>=1.13,<2 ; os_name == 'nt'");
    EXPECT_TRUE(read.range.contains(Version("1.15")));
    EXPECT_EQ(parse_requirement("a @ https://host/a;b.whl ; os_name == 'nt'")->location, "https://host/a;b.whl");
    EXPECT_EQ(parse_requirement("a==1!2.0")->text(), "a==1!2.0");
}

TEST(Requirement, RefusesWhatWouldBecomeAnOptionOrASecondLine) {
    for (const char* text : {"", "--index-url x", "a b", "a=1", "a[", "a @", "a==1\n--pre", "a==$(x)"}) {
        EXPECT_FALSE(parse_requirement(text)) << text;
    }
}

RC_GTEST_PROP(Requirement, ReadsWhatItWrites, ()) {
    std::string text = "a";
    for (int i = *rc::gen::inRange(0, 7); i > 0; --i) {
        text += *rc::gen::elementOf(
            Strings{"B", "_", "[x]", "==", ">=", "1.2", ".*", ",", " ", ";", "@", "(", ")", "u://h"});
    }
    if (const auto read = parse_requirement(text)) {
        RC_ASSERT(parse_requirement(read->text()).value().text() == read->text());
    }
}

TEST(Marker, ComparesVersionsAsNumbers) {
    const auto holds = [](const char* marker) { return marker_holds(marker, Os::linux, Version("3.10")); };
    EXPECT_EQ(holds("python_version >= '3.7'"), true);
    EXPECT_EQ(holds("'3.7' > python_version"), false);
    EXPECT_EQ(holds("sys_platform == \"darwin\" and platform_machine == 'arm64' or os.name=='posix'"), true);
    EXPECT_EQ(holds("sys_platform == 'darwin' and (platform_machine == 'arm64' or os_name == 'posix')"), false);
    EXPECT_EQ(holds("'linux' not in sys_platform"), false);
    for (const char* malformed :
         {"python_version", "snake == 'a'", "(os_name == 'nt'", "os_name = 'nt'", "os_name == 'nt"}) {
        EXPECT_EQ(holds(malformed), std::nullopt) << malformed;
    }
    EXPECT_EQ(holds((std::string(40, '(') + "os_name == 'nt'" + std::string(40, ')')).c_str()), std::nullopt);
}

/// A random marker, and whether it is true on Windows.
std::pair<std::string, bool> random_marker(int depth) {
    const bool choice = *rc::gen::arbitrary<bool>();
    if (depth == 0) {
        return {choice ? "os_name == 'nt'" : "python_version < '3'", choice};
    }
    const auto [left, left_holds] = random_marker(depth - 1);
    const auto [right, right_holds] = random_marker(depth - 1);
    return {"(" + left + (choice ? " and " : " or ") + right + ")",
            choice ? left_holds && right_holds : left_holds || right_holds};
}

RC_GTEST_PROP(Marker, FollowsBooleanLogic, ()) {
    const auto [text, expected] = random_marker(*rc::gen::inRange(0, 5));
    RC_ASSERT(marker_holds(text, Os::windows, Version("3.9")).value() == expected);
}

TEST(WheelName, GivesPythonSystemAndGlibc) {
    const auto wheel =
        parse_wheel_name("/a-b/tensorflow_cpu-2.10.1-cp310-cp310-manylinux_2_17_x86_64.manylinux2010_x86_64.whl")
            .value();
    EXPECT_EQ(wheel.package, "tensorflow-cpu");
    EXPECT_EQ(wheel.pythons.text(), "==3.10.*");
    EXPECT_EQ(wheel.systems.front(), Os::linux);
    EXPECT_EQ(wheel.glibc, Version("2.12"));
    EXPECT_TRUE(parse_wheel_name("https://h/tensorflow-2.4.0-cp38-cp38-linux_aarch64.whl#sha256=0")->systems.empty());
    EXPECT_FALSE(parse_wheel_name("tensorflow.whl"));
}

TEST(FileUrl, HasADriveInTheFormThatOldPipsRead) {
    EXPECT_EQ(url_for_pip(as_url("C:\\a b"), Version("3.6")), "file:///C|/a%20b");
    EXPECT_EQ(url_for_pip(as_url("C:\\a b"), Version("3.12")), "file:///C:/a%20b");
    EXPECT_EQ(url_for_pip(as_url("/a b"), Version("3.6")), "file:///a%20b");
}

}  // namespace
}  // namespace tensorup
