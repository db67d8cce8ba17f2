#include "plan/known_versions.h"

#include "plan/machines.h"
#include "plan/steps.h"
#include "support/property.h"

namespace tensorup {
namespace {

Catalog with_sets(std::vector<ProvenSet> sets) {
    Catalog catalog;
    catalog.proven = std::move(sets);
    return catalog;
}

TEST(ProvenVersions, ComeFromTheNearestSetThatHasThePackage) {
    const auto catalog = with_sets({{Version("2.9.3"), Os::linux, false, Version("3.7"), "", "a==1 backport==1"},
                                    {Version("2.9.3"), Os::linux, false, Version("3.10"), "", "a==3\nb==3"},
                                    {Version("2.9.3"), Os::windows, false, Version("3.10"), "", "a==2"},
                                    {Version("2.9.1"), Os::linux, true, Version("3.10"), "", "a==2025b"},
                                    {Version("2.8.4"), Os::linux, false, Version("3.10"), "", "old==1"}});
    const auto lines = [&](const char* tensorflow, Os os, bool conda, const char* python) {
        const InstallKind kind{Version(tensorflow), os, conda, Version(python)};
        return join(ceiling_lines(proven_versions(kind, catalog).versions), " ");
    };
    EXPECT_EQ(lines("2.9.0", Os::linux, false, "3.7.9"), "a<=1 b<=3 backport<=1");
    EXPECT_EQ(lines("2.9.0", Os::linux, false, "3.8"), "a<=3 b<=3 backport<=1");
    EXPECT_EQ(lines("2.9.0", Os::windows, false, "3.8"), "a<=2 b<=3 backport<=1");
    EXPECT_EQ(lines("2.9.0", Os::linux, true, "3.8"), "a<=2025b");
    EXPECT_EQ(lines("2.30", Os::linux, false, "3.15"), "a<=3 b<=3 backport<=1");
    EXPECT_EQ(lines("2.7.0", Os::linux, false, "3.8"), "");
}

TEST(ProvenVersions, AreInTheCatalogForEverySeriesAndRoute) {
    const auto& catalog = shipped_catalog();
    const auto is_proven = [&](const Version& version, bool conda) {
        const auto [nearest, versions] = proven_versions({version, Os::linux, conda, Version("3.10")}, catalog);
        return nearest != nullptr && nearest->tensorflow.series() == version.series() && versions.contains("numpy") &&
               versions.contains("ipykernel");
    };
    for (const auto& release : catalog.releases) {
        EXPECT_TRUE(is_proven(release.series, false)) << release.series.text();
    }
    for (const auto& build : catalog.conda_builds) {
        EXPECT_TRUE(is_proven(build.version, true)) << build.version.text();
    }
}

TEST(PlanCeilings, CoverCudaAndGiveWayToNewestAndToAnUnlistedRelease) {
    Pc pc(Os::linux);
    EXPECT_TRUE(pc.gpu("8.9", "570.124.06").plan().packages.ceilings.contains("nvidia-cudnn-cu12"));
    EXPECT_TRUE(pc.plan({.newest = true}).packages.ceilings.empty());
    EXPECT_TRUE(has(pc.plan({.newest = true}).pins, "numpy<2.6"));
    EXPECT_TRUE(pc.plan({.tensorflow = loose("2.30")}).packages.ceilings.empty());
}

TEST(BuildTools, AreNotHeldToASetuptoolsThatCannotBuild) {
    for (const auto& [series, is_held] : {std::pair("1.10", false), {"2.15", true}}) {
        const auto steps =
            install_steps(Pc(Os::linux).plan({.tensorflow = loose(series)}), "/env", {}, {}, shipped_catalog());
        EXPECT_EQ(std::any_of(steps.begin(), steps.end(),
                              [](const Step& step) {
                                  return step.file && step.file->path.ends_with("build-tools.txt") &&
                                         contains(step.file->content, "setuptools");
                              }),
                  is_held);
    }
}

TEST(ResolverComplaint, NamesOnlyTheCeilingsThatItQuotes) {
    const PackageVersions ceilings = {{"numpy", "2.5.5"}, {"six", "1.17"}, {"py", "2.5.5"}, {"libzlib", "1.2.11"}};
    const auto named = [&](const char* output) { return join(ceilings_in(resolver_complaint(output), ceilings), " "); };
    EXPECT_EQ(named("No solution found\n Because a depends on numpy>=3 and numpy>=1.26,<=2.5.5, and six"), "numpy");
    EXPECT_EQ(named("Collecting six<=1.17\nThe conflict is caused by:\n (constraint) numpy<=2.5.5\n"), "numpy");
    EXPECT_EQ(named("Could not solve for environment specs\n pin on libzlib <=1.2.11 * is not"), "libzlib");
    EXPECT_EQ(named("Failed to build numpy<=2.5.5"), "");
}

RC_GTEST_PROP(ResolverComplaint, FindsAQuotedCeilingInAnyText, (const std::string& before, const std::string& after)) {
    const auto output = before + "No solution found" + after + " numpy<=2.5 " + after;
    RC_ASSERT(ceilings_in(resolver_complaint(output), {{"numpy", "2.5"}}) == Strings{"numpy"});
}

}  // namespace
}  // namespace tensorup
