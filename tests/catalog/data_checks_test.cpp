#include "catalog/recipes.h"
#include "catalog/rules.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

bool holds(const std::string& text) {
    const std::map<std::string, Strings> values = {{"gpu", {"yes"}},
                                                   {"tf", {"2.0.0rc1"}},
                                                   {"flags", {"-a", "--b=1"}},
                                                   {"typed", {"Tensorflwo"}},
                                                   {"meant", {"tensorflow"}}};
    return Condition::parse(text).value().holds(
        [&](const std::string& name) { return values.contains(name) ? values.at(name) : Strings(); });
}

TEST(Conditions, HaveOneSyntaxForRecipesAndRules) {
    for (const char* text :
         {"gpu", "!cpu", "cpu|gpu", "tf>=2,<2.1", "flags:--b=1", "gpu=YES", "typed~$meant", "!typed=$meant"}) {
        EXPECT_TRUE(holds(text)) << text;
    }
    for (const char* text : {"cpu", "!gpu", "tf<2", "cpu<2", "flags:--b", "gpu=$cpu", "meant~tensorflow"}) {
        EXPECT_FALSE(holds(text)) << text;
    }
    EXPECT_FALSE(Condition::parse("tf>=two") || Condition::parse(""));
}

RC_GTEST_PROP(Conditions, AreTheOppositeOfTheirNegation, ()) {
    const auto test = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("<>=~:$,.12a")));
    if (Condition::parse("tf" + test)) {
        RC_ASSERT(holds("tf" + test) != holds("!tf" + test));
    }
}

std::string recipe_complaint(const std::string& entry) {
    auto files = shipped_catalog().recipe_files;
    files["build/site.toml"] = "# Ours\n" + entry;
    const auto recipes = Recipes::load(files);
    return recipes ? "" : words(recipes.error().summary);
}

TEST(RecipeFiles, AreRefusedForAnUnknownNameWithItsFileAndLine) {
    for (const auto& [entry, name] : {std::pair{"add = [{ to = 'flags', when = ['gpuu'], words = ['x'] }]", "gpuu"},
                                      {"add = [{ to = 'flags', words = ['--jobs={job}'] }]", "job"},
                                      {"add = [{ to = 'flgas', words = ['x'] }]", "flgas"},
                                      {"add = [{ to = 'flags', wehn = ['gpu'], words = ['x'] }]", "wehn"},
                                      {"step = [{ stage = 'compil', title = 't', run = ['x'] }]", "compil"},
                                      {"limit = [{ cause = 'diskfull', message = 'm' }]", "diskfull"},
                                      {"adds = []", "adds"}}) {
        EXPECT_EQ(recipe_complaint(entry), std::string("build/site.toml, line 2: unknown name `") + name + "`");
    }
}

TEST(RecipeFiles, MayHaveAListOfTheirOwn) {
    EXPECT_EQ(recipe_complaint("add = [{ to = 'ours', words = ['x'] }, { to = 'flags', words = ['{ours...}'] }]"), "");
}

TEST(RuleFiles, AreRefusedForAnUnknownName) {
    auto files = shipped_catalog().rule_files;
    // Changed files are checked in full, so this holds the shipped ones to the same.
    for (auto& [name, content] : files) {
        content += "\n";
    }
    const auto complaint = [&](const std::string& more) {
        files["rules/site.toml"] =
            "[[rule]]\nid = 'a'\ncause = 'unknown'\nmatch = ['(?<ours>x)']\nmessage = '{ours}'\n" + more;
        const auto rules = Rules::load(files);
        return rules ? "" : words(rules.error().summary);
    };
    EXPECT_EQ(complaint("when = ['windows|ours', 'cuda_driver>=470']\nfollows = ['disk-full']"), "");
    for (const char* line :
         {"when = ['typo']", "fix = ['[typo] do']", "details = ['{typo}']", "follows = ['typo']", "typo = 1"}) {
        EXPECT_EQ(complaint(line), "rules/site.toml, line 6: unknown name `typo`") << line;
    }
}

}  // namespace
}  // namespace tensorup
