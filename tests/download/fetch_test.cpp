#include "download/archive.h"
#include "download/bundle.h"
#include "download/download.h"
#include "os/sha256.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

TEST(Mirrors, TheLongestMatchesComeFirstAndTheRestStay) {
    const std::vector<Mirror> mirrors = {{"https://a/", "1/"}, {"https://a/b/", "2/"}, {"https://a/b/", "3/"}};
    EXPECT_EQ(apply_mirrors({"https://z/f", "https://a/b/f", "https://a/f", "https://z/f"}, mirrors),
              (Strings{"2/f", "3/f", "1/f", "https://z/f"}));
}

TEST(SafeParts, RefusesWhatMeansSomethingElseOnWindows) {
    for (const char* path : {"C:/a", "a\\..\\b", "a/nul.txt", "a/.. ", "a:stream", "com1"}) {
        EXPECT_FALSE(safe_parts(path, Os::windows)) << path;
        EXPECT_TRUE(safe_parts(path, Os::linux)) << path;
    }
}

RC_GTEST_PROP(SafeParts, StayInside, ()) {
    const auto path = join(*rc::gen::container<Strings>(rc::gen::elementOf(Strings{".", "/", "a"})), "");
    const auto parts = safe_parts(path, Os::linux);
    RC_ASSERT(parts.has_value() == (!path.empty() && !path.starts_with('/') && !contains("/" + path + "/", "/../")));
    RC_ASSERT(!has(parts.value_or(Strings()), ".."));
}

using Bundles = FolderTest;

RC_GTEST_FIXTURE_PROP(Bundles, GiveBackWhatWentInOrFailWithNoBadFile, (const std::string& content)) {
    const auto hash = sha256(content);
    const DownloadCache from(folder() / "from");
    const DownloadCache to(folder() / "to");
    RC_ASSERT(from.admit_copy(write("file", content), hash).has_value());
    RC_ASSERT(
        write_bundle({"linux-x86_64", "6.1.0", {{"name", hash, {"url"}}}}, from, folder() / "bundle").has_value());
    auto bytes = read_bytes(folder() / "bundle", 1U << 20U).value();
    const bool damaged = *rc::gen::arbitrary<bool>();
    auto& byte = bytes[*rc::gen::inRange<size_t>(0, bytes.size())];
    byte = static_cast<char>(byte + (damaged ? 1 : 0));
    const auto bundle = unpack_bundle(write("bundle", bytes), to);
    RC_ASSERT((damaged || bundle.value().archives.at(0).urls == Strings{"url"}));
    RC_ASSERT((to.holds(hash) || (!bundle && !path_exists(to.file(hash)))));
}

}  // namespace
}  // namespace tensorup
