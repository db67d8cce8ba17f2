#include "machines.h"
#include "plan/project_plan.h"
#include "plan/refusal.h"
#include "plan/steps.h"

namespace tensorup {
namespace {

class ErasTest : public FolderTest {
  protected:
    /// As if its history ended on that day.
    Plan plan_on(const char* day, const Pc& pc = Pc(Os::linux)) const {
        auto codebase = read_codebase({to_utf8(folder())}, "", shipped_knowledge()).value();
        codebase.changed = codebase.last_change = Date::parse(day).value();
        codebase.has_history = true;
        for (auto& file : codebase.files) {
            file.changed = codebase.changed;
        }
        const Eras eras({}, std::nullopt, codebase, pc.machine, shipped_catalog(), shipped_knowledge());
        return pc.plan(first_request(eras, shipped_knowledge()));
    }

    std::string series_on(const char* day, const Pc& pc = Pc(Os::linux)) const {
        return plan_on(day, pc).tensorflow.value().series().text();
    }
};

TEST_F(ErasTest, ACurrentProjectStaysCurrent) {
    write("a.py", "import tensorflow as tf\ntf.keras.layers.Dense(1)");
    const auto plan = plan_on(shipped_knowledge().last_day.text().c_str());
    EXPECT_EQ(plan.tensorflow, Pc(Os::linux).plan().tensorflow);
    EXPECT_TRUE(plan.packages.uploads.is_empty());
}

TEST_F(ErasTest, AnOldProjectGetsThePackagesOfItsDay) {
    write("a.py", "import tensorflow as tf, cv2, mystery\ntf.Session()");
    const auto plan = plan_on("2018-04-17");
    EXPECT_EQ(gist(plan), "wheel 1.7.0 cpu python 3.6");
    EXPECT_EQ(plan.packages.uploads.all.value().text(), "2018-04-17");
    EXPECT_EQ(plan.packages.project, Strings{"opencv-python"});
}

TEST_F(ErasTest, ItsNamesOutweighALateCommitAndSayWhere) {
    write("a.py", "import tensorflow as tf\n\ntf.contrib.layers.flatten(x)");
    const auto plan = plan_on("2024-05-01");
    EXPECT_EQ(plan.tensorflow.value().series().text(), "1.15");
    EXPECT_TRUE(any_says(plan.reasons, "a.py, line 3 uses tf.contrib"));
}

TEST_F(ErasTest, AStrayOldScriptAndAnOptionalImportDoNotOutvoteTheRest) {
    write("a.py",
          "import tensorflow as tf\ntf.random.Generator\ntry:\n  import tensorflow.contrib\nexcept ImportError: pass");
    write("tools/convert.py", "import tensorflow as tf\ntf.Session(); tf.placeholder(); tf.contrib.slim");
    EXPECT_EQ(series_on("2021-01-15"), "2.4");
}

TEST_F(ErasTest, APinThatABotRaisedGivesWayWithAWarning) {
    write("a.py", "import tensorflow as tf\ntf.placeholder(tf.float32)");
    write("requirements.txt", "tensorflow==2.11.1");
    const auto plan = plan_on("2019-04-01");
    EXPECT_EQ(plan.tensorflow.value().series().text(), "1.13");
    EXPECT_TRUE(has(causes(plan.findings, Severity::warning), "package-conflict"));
}

TEST_F(ErasTest, ACompanionSteersTheRelease) {
    write("a.py", "import tensorflow, tensorflow_addons");
    EXPECT_EQ(series_on("2026-06-01"), "2.15");
    write("a.py", "import tensorflow, tensorflow_text");
    EXPECT_EQ(series_on("2024-06-01", Pc(Os::windows)), "2.10");
}

TEST_F(ErasTest, AmongErasThatFitItTakesOneThatCanUseTheGpu) {
    write("a.py", "import tensorflow as tf\ntf.keras.layers.Dense(1)");
    const auto plan = plan_on("2023-08-01", Pc(Os::windows).gpu("8.6", "560.94"));
    EXPECT_TRUE(gist(plan).starts_with("wheel 2.10.1 gpu")) << gist(plan);
}

TEST_F(ErasTest, TheOldestCodeGetsTheOldestReleases) {
    write("a.py", "import tensorflow as tf\ntf.mul(a, b)");
    EXPECT_EQ(series_on("2018-01-01"), "0.12");
    write("a.py", "from keras.layers import merge\nmerge([a, b], mode='sum')");
    EXPECT_TRUE(has(plan_on("2019-10-01").packages.project, "keras==2.1.6"));
    write("a.py", "from keras.layers import Recurrent");
    EXPECT_TRUE(has(plan_on("2021-05-01").packages.project, "keras==2.3.1"));
}

TEST_F(ErasTest, PythonTwoCodeGetsPythonTwo) {
    write("a.py", "import tensorflow as tf\nprint tf.Session()");
    EXPECT_EQ(plan_on("2017-10-01").python.value().series().text(), "2.7");
}

TEST_F(ErasTest, PythonTwosPipMeetsEachPackageOnceWithAllItsBounds) {
    write("a.py", "import keras\nprint keras.Model(input=a)");
    std::map<std::string, Strings> of_keras;
    for (const auto& step : install_steps(plan_on("2020-02-01"), "/env", {}, {}, shipped_catalog())) {
        const bool has_bounds = step.file && !step.file->path.ends_with("requirements.txt");
        for (const auto& line : step.file ? split_lines(step.file->content) : step.command.arguments) {
            if (line.starts_with("keras") && parse_requirement(line).value().name == "keras") {
                of_keras[has_bounds ? step.file->path : "asked"].push_back(line);
            }
        }
    }
    EXPECT_EQ(of_keras["asked"].size(), 1);
    const auto first = parse_requirement(of_keras["/env/.tensorup/constraints.txt"].at(0)).value().range;
    EXPECT_TRUE(first.contains(Version("2.3.1")) && !first.overlaps(Range("!=2.3.1")));
}

TEST(PythonFailure, TheLastTracebackCounts) {
    const auto failure = read_python_failure(
        "Traceback (most recent call last):\nModuleNotFoundError: No module named 'a'\n\nTraceback (most recent call "
        "last):\n"
        "  File \"C:\\e\\site-packages\\keras\\x.py\", line 1\n"
        "AttributeError: module 'tensorflow._api.v2.train' has no attribute 'Saver'\n");
    EXPECT_EQ(failure.missing_module, "");
    EXPECT_EQ(failure.missing_name, "tensorflow.train.Saver");
    EXPECT_EQ(failure.innermost_package, "keras");
}

}  // namespace
}  // namespace tensorup
