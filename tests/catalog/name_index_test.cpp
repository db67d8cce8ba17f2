#include "support/support.h"

namespace tensorup {
namespace {

/// "1.0-1.15"
std::string releases_with(const std::string& name) {
    const auto& index = shipped_knowledge().names;
    const auto match = index.find(name).value();
    const auto& versions = index.versions(name.substr(0, name.find('.')));
    Strings having;
    for (size_t i = 0; i < versions.size(); ++i) {
        if (match.releases[i]) {
            having.push_back(versions[i].text());
        }
    }
    return having.empty() ? "none" : having.front() + "-" + (match.releases[versions.size() - 1] ? "" : having.back());
}

TEST(NameIndex, KnowsWhenNamesCameAndWent) {
    EXPECT_EQ(releases_with("tensorflow.contrib.slim"), "0.12-1.15");
    EXPECT_EQ(releases_with("tensorflow.placeholder"), "0.12-1.15");
    EXPECT_EQ(releases_with("tensorflow.mul"), "0.12-0.12");
    EXPECT_EQ(releases_with("tensorflow.function"), "1.14-");
    EXPECT_TRUE(releases_with("tensorflow.estimator").ends_with("-2.15"));
    EXPECT_TRUE(releases_with("keras.ops").starts_with("3."));
    EXPECT_TRUE(contains(releases_with("keras.engine./"), "-2.12"));
    EXPECT_TRUE(contains(releases_with("keras.optimizers.Adam.lr="), "-2."));
}

TEST(NameIndex, SaysHowMuchOfANameItKnows) {
    const auto& index = shipped_knowledge().names;
    EXPECT_EQ(index.find("tensorflow.float32.no_such_thing").value().length, std::string("tensorflow.float32").size());
    EXPECT_FALSE(index.find("torch.nn"));
}

TEST(NameIndex, HasEverySeriesOfTheCatalog) {
    for (const auto& release : shipped_catalog().releases) {
        EXPECT_TRUE(has(shipped_knowledge().names.versions("tensorflow"), release.series)) << release.series.text();
    }
}

TEST(NameIndex, RefusesABrokenFile) {
    for (const char* text : {"@a 1 2\n0a 0-999\n", "@a 1 2\n3deep 0\n", "@a one\n", "@a 1\n0a x\n"}) {
        EXPECT_FALSE(NameIndex::parse(text)) << text;
    }
}

TEST(ProjectKnowledge, GivesAPackageOnlyForAnImportThatItKnows) {
    const auto& known = shipped_knowledge();
    EXPECT_EQ(known.package_of("cv2.imread"), "opencv-python");
    EXPECT_EQ(known.package_of("PIL.Image"), "pillow");
    EXPECT_EQ(known.package_of("sklearn.svm"), "scikit-learn");
    EXPECT_EQ(known.package_of("google.protobuf.text_format"), "protobuf");
    for (const char* own : {"utils", "model", "config", "data", "common", "google"}) {
        EXPECT_EQ(known.package_of(own), "") << own;
    }
}

}  // namespace
}  // namespace tensorup
