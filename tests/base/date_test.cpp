#include "base/date.h"

#include "support/property.h"

namespace tensorup {
namespace {

TEST(Date, AYearOrAMonthMeansItsLastDay) {
    EXPECT_EQ(Date::parse("2019").value().text(), "2019-12-31");
    EXPECT_EQ(Date::parse("2020-02").value().text(), "2020-02-29");
    EXPECT_EQ(Date::from_unix_time(1554076800).text(), "2019-04-01");
}

TEST(Date, RefusesWhatIsNoDay) {
    for (const char* text : {"", "yesterday", "2019-13-01", "2019-02-29", "2019-01-01-01", "01/02/2019"}) {
        EXPECT_FALSE(Date::parse(text)) << text;
    }
}

RC_GTEST_PROP(Date, ReadsWhatItWrites, ()) {
    const Date date{*rc::gen::resize(100, rc::gen::inRange(0, 50000))};
    RC_ASSERT(Date::parse(date.text()).value().days == date.days);
}

}  // namespace
}  // namespace tensorup
