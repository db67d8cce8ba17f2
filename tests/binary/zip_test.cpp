#include "binary/zip.h"

#include "samples.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

std::string refusal(const std::string& zip) {
    const auto content =
        zip_members(zip, "x").and_then([&](const auto& all) { return zip_content(zip, all.at(0), "x"); });
    return content ? "" : words(content.error().summary);
}

RC_GTEST_PROP(Zip, GivesBackWhatWasPacked, (const Strings& contents, bool deflate, bool zip64)) {
    std::vector<std::pair<std::string, std::string>> files = {{"folder/", ""}};
    for (const auto& content : contents) {
        files.emplace_back("folder\\" + std::to_string(files.size()), content);
    }
    const auto zip = sample::zip(files, deflate, zip64);
    const auto members = zip_members(zip, "x").value();
    RC_ASSERT(members.size() == contents.size());
    for (size_t i = 0; i < members.size(); ++i) {
        RC_ASSERT(members[i].path == "folder/" + std::to_string(i + 1));
        RC_ASSERT(std::string(zip_content(zip, members[i], "x").value().bytes) == contents[i]);
        RC_ASSERT(zip_start(zip, members[i], 4, "x").value() == contents[i].substr(0, 4));
    }
}

RC_GTEST_PROP(Zip, WithAByteChangedNeverGivesOtherContent, (bool deflate, bool zip64, char byte)) {
    auto zip = sample::zip({{"a", "the content"}}, deflate, zip64);
    zip[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, zip.size()))] = byte;
    for (const auto& member : zip_members(zip, "x").value_or(std::vector<ZipMember>())) {
        const auto content = zip_content(zip, member, "x");
        RC_ASSERT((content ? content->bytes == "the content" : content.error().cause == Cause::bad_input));
    }
}

TEST(Zip, InflatesAMemberOfManyPieces) {
    const std::string content(1'200'000, 'x');
    const auto zip = sample::zip({{"a", content}}, true, false);
    EXPECT_TRUE(zip_content(zip, zip_members(zip, "x").value().at(0), "x").value().bytes == content);
}

TEST(Zip, CutShortAnywhereIsRefused) {
    const auto zip = sample::zip({{"a", "content"}}, true, true);
    for (size_t size = 0; size < zip.size(); ++size) {
        EXPECT_TRUE(contains(refusal(zip.substr(0, size)), "may be incomplete")) << size;
    }
}

TEST(Zip, RefusesSizesThatItsDataCannotHave) {
    const auto whole = sample::zip({{"a", "content"}}, true, false);
    const auto with = [&](size_t field, uint32_t value) {
        auto zip = whole;
        sample::put<uint32_t>(zip, zip.find("PK\1\2") + field, value);
        return refusal(zip);
    };
    EXPECT_TRUE(contains(with(24, 4'000'000'000), "claims more than"));
    EXPECT_TRUE(contains(with(24, 1'000'000), "does not match"));
    EXPECT_TRUE(contains(with(24, 8), "does not match"));
    EXPECT_TRUE(contains(with(20, 1000), "ends inside"));
    EXPECT_TRUE(contains(with(8, 1), "encrypted"));
}

}  // namespace
}  // namespace tensorup
