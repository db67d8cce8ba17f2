#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

rc::Gen<Version> small_version() {
    return rc::gen::map(rc::gen::container<std::vector<int>>(3, rc::gen::inRange(0, 4)), [](const std::vector<int>& n) {
        return Version(std::to_string(n[0]) + "." + std::to_string(n[1]) +
                       (n[2] == 3 ? "" : "." + std::to_string(n[2])));
    });
}

Range random_range() {
    Strings clauses;
    for (int i = *rc::gen::inRange(0, 4); i > 0; --i) {
        const auto sign = *rc::gen::elementOf(Strings{"==", "!=", "<", "<=", ">", ">=", "~="});
        const bool wildcard = (sign == "==" || sign == "!=") && *rc::gen::arbitrary<bool>();
        clauses.push_back(sign + (*small_version()).text() + (wildcard ? ".*" : ""));
    }
    return Range(join(clauses, ","));
}

TEST(Version, OrdersByNumberThenPhase) {
    const Strings rising = {"1.9",    "1.10",      "2.0.dev1", "2.0a1",     "2.0b1",
                            "2.0rc0", "2.0.0-rc1", "2.0",      "2.0.post1", "2.0.1"};
    for (size_t i = 1; i < rising.size(); ++i) {
        EXPECT_LT(Version(rising[i - 1]), Version(rising[i]));
    }
    EXPECT_EQ(Version("2.10"), Version("v2.10.0"));
    EXPECT_EQ(Version("1.15.5+nv22.12"), Version("1.15.5"));
}

TEST(Version, KeepsItsSpelling) {
    EXPECT_EQ(Version("570.124.06").text(), "570.124.06");
    EXPECT_EQ(Version("2.10.1").next(2).text(), "2.11");
}

TEST(Version, RefusesWhatIsNotOne) {
    for (const char* text : {"", "x", "2.", ".2", "2..1", "2.x", "-1", "2 1", "2.1+a\nb", "9999999999999999999999"}) {
        EXPECT_FALSE(Version::parse(text)) << text;
    }
}

TEST(Range, FollowsPep440) {
    EXPECT_TRUE(Range("~=1.13.1").contains(Version("1.13.2")));
    EXPECT_FALSE(Range("~=1.13.1").contains(Version("1.14.0")));
    EXPECT_TRUE(Range("~=1.13").contains(Version("1.15")));
    EXPECT_FALSE(Range("==2.10").contains(Version("2.10.1")));
    EXPECT_FALSE(Range("==2.1.*").contains(Version("2.10.0")));
    EXPECT_FALSE(Range("<2.16").contains(Version("2.16.0rc0")));
    EXPECT_FALSE(Range::parse("=2.3"));
    EXPECT_FALSE(Range::parse("~=2"));
}

TEST(Range, TakesABareSeriesFromTheCommandLine) {
    EXPECT_EQ(Range::parse_loose("2.10")->text(), "==2.10.*");
    EXPECT_EQ(Range::parse_loose("1.x")->text(), "==1.*");
    EXPECT_EQ(Range::parse_loose("2.8.0")->text(), "==2.8.0");
    EXPECT_EQ(Range::parse_loose(">=2.5, <2.9")->text(), ">=2.5,<2.9");
    EXPECT_FALSE(Range::parse_loose(","));
}

RC_GTEST_PROP(Range, SurvivesBeingWrittenAndRead, ()) {
    const auto range = random_range();
    const auto version = *small_version();
    RC_ASSERT(Range(range.text()).contains(version) == range.contains(version));
}

RC_GTEST_PROP(Range, HoldsTheSameOnceTightened, ()) {
    const auto range = random_range() & random_range();
    const auto version = *small_version();
    RC_ASSERT(range.tightened().contains(version) == range.contains(version));
    RC_ASSERT(Range(">=19.00,<19.20,>=16.00,<19.12").tightened().text() == ">=19.00,<19.12");
}

RC_GTEST_PROP(Range, OverlapsWheneverAVersionIsInBoth, ()) {
    const auto a = random_range();
    const auto b = random_range();
    const auto version = *small_version();
    RC_ASSERT(!(a.contains(version) && b.contains(version)) || a.overlaps(b));
    const auto witness = (a & b).lowest();
    RC_ASSERT((!witness || (a.contains(*witness) && b.contains(*witness))));
}

}  // namespace
}  // namespace tensorup
