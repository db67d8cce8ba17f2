#include "catalog/messages.h"

#include "support/support.h"

namespace tensorup {
namespace {

using CatalogFiles = FolderTest;

TEST(Catalog, HasAWheelOfEverySeriesForBothSystems) {
    const auto& catalog = shipped_catalog();
    EXPECT_EQ(catalog.releases.back().series, Version("0.12"));
    for (const auto& release : catalog.releases) {
        for (const Os os : {Os::linux, Os::windows}) {
            EXPECT_TRUE(std::any_of(catalog.wheels.begin(), catalog.wheels.end(), [&](const Wheel& wheel) {
                return wheel.os == os && wheel.version.starts_with(release.series) &&
                       wheel.package == release.cpu_package;
            })) << release.series.text();
        }
    }
}

TEST(Catalog, EveryReleaseAgreesWithItself) {
    for (const auto& release : shipped_catalog().releases) {
        SCOPED_TRACE(release.series.text());
        EXPECT_EQ(shipped_catalog().toolkit_near(release.cuda).version, release.cuda);
        EXPECT_TRUE(release.loads_cuda.contains(release.cuda));
        EXPECT_TRUE(release.build.cuda.contains(release.cuda));
        EXPECT_TRUE(release.build.bazel_accepts.contains(release.build.bazel));
    }
}

TEST(Catalog, EveryRuntimeHasLibrariesThatItsReleasesLoad) {
    const auto& catalog = shipped_catalog();
    for (const auto& runtime : catalog.runtimes) {
        for (const auto& release : catalog.releases) {
            if (!runtime.tensorflow.overlaps(Range::starting_with(release.series))) {
                continue;
            }
            SCOPED_TRACE(release.series.text() + " with " + runtime.cuda.text());
            EXPECT_TRUE(release.loads_cuda.contains(runtime.cuda));
            EXPECT_EQ(runtime.cudnn.number(0), release.cudnn.number(0));
            EXPECT_GE(runtime.cudnn, release.cudnn);
            for (const auto& other : runtime.other_cuda) {
                EXPECT_TRUE(release.loads_cuda.contains(other));
            }
        }
    }
}

TEST(Catalog, KnowsAGpuByItsIdOrItsName) {
    const auto& catalog = shipped_catalog();
    EXPECT_EQ(catalog.generation_by_pci(0x102d)->capability, Version("3.7"));
    EXPECT_EQ(catalog.generation_by_pci(0x2d04)->capability, Version("12.0"));
    EXPECT_EQ(catalog.generation_by_pci(0x0a20), nullptr);
    EXPECT_EQ(catalog.generation_by_name("Tesla V100-SXM2-16GB")->capability, Version("7.0"));
    EXPECT_EQ(catalog.generation_by_name("NVIDIA GeForce RTX 2050")->capability, Version("8.6"));
    EXPECT_EQ(catalog.generation_by_name("Quadro RTX 4000")->capability, Version("7.5"));
    EXPECT_EQ(catalog.generation_by_name("NVIDIA RTX 4000 Ada Generation")->capability, Version("8.9"));
    EXPECT_EQ(catalog.generation_by_name("GeForce GT 730"), nullptr);
}

TEST_F(CatalogFiles, AFolderReplacesSingleFiles) {
    write("pins.toml", "[[rule]]\ntensorflow = '>=2'\npins = ['a<1']\nwhy = 'b'\n");
    const auto catalog = overlay_files(folder()).and_then(Catalog::load).value();
    EXPECT_EQ(catalog.pin_rules.size(), 1);
    EXPECT_EQ(catalog.releases.size(), shipped_catalog().releases.size());
}

TEST_F(CatalogFiles, AMistakeIsNamedByFileLineAndKey) {
    const auto complaint = [&] { return words(overlay_files(folder()).and_then(Catalog::load).error().summary); };
    EXPECT_TRUE(contains(complaint(), "contains none of the catalog's files"));
    write("pins.toml", "[[rule]]\npins = []\ntensorflow = 'two'\nwhy = 'b'\n");
    EXPECT_EQ(complaint(), "pins.toml, line 3: `tensorflow` is missing or has the wrong form");
    write("pins.toml", "\n[[rule");
    EXPECT_TRUE(complaint().starts_with("pins.toml, line 2: "));
}

TEST(Messages, FillInParametersOnce) {
    const auto messages = Messages::load({{"messages/en/a.toml", "[a]\nb = '{x} and {y} {'\nc = 'inner'"}}).value();
    const Text x = "{y}";
    const auto y = message("a.c");
    EXPECT_EQ(messages.render(message("a.b", "x, y", {&x, &y})), "{y} and inner {");
}

TEST(Messages, TakeOnlyTheirOwnBackticksForCode) {
    const auto messages = Messages::load({{"messages/en/a.toml", "[a]\nb = 'in `{x}` run: {y}'"}}).value();
    const Text x = "a`b";
    const auto y = as_code("c `d");
    const auto spans = messages.spans(message("a.b", "x, y", {&x, &y}));
    ASSERT_EQ(spans.size(), 4);
    EXPECT_TRUE(spans[1].is_code && spans[1].text == "a`b" && !spans[2].is_code);
    EXPECT_TRUE(spans[3].is_code && spans[3].text == "c `d");
}

}  // namespace
}  // namespace tensorup
