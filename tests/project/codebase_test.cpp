#include "project/codebase.h"

#include "project/project_reader.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

Strings texts_of(const std::vector<Requirement>& requirements) {
    Strings texts;
    for (const auto& requirement : requirements) {
        texts.push_back(requirement.text());
    }
    return texts;
}

class CodebaseTest : public FolderTest {
  protected:
    Result<Codebase> read(const std::string& below = "") const {
        return read_codebase({to_utf8(folder() / below)}, "", shipped_knowledge());
    }

    /// Those that the main files import from outside.
    Strings modules(const std::string& below = "") const {
        NameSet found;
        const auto codebase = read(below).value();
        for (const auto& file : codebase.files) {
            for (const auto& use : file.role == SourceFile::Role::main ? file.code.uses : std::vector<Use>()) {
                found.emplace(use.top_module());
            }
        }
        return {found.begin(), found.end()};
    }
};

TEST_F(CodebaseTest, ItsOwnModuleIsNeverAPackage) {
    write("train.py", "import tensorflow, yaml, utils\nfrom lib.nets import a");
    write("yaml.py", "");
    write("src/utils.py", "");
    write("lib/nets.py", "import cv2");
    EXPECT_EQ(modules(), (Strings{"cv2", "tensorflow"}));
}

TEST_F(CodebaseTest, OthersCodeCountsOnlyWhereItIsImported) {
    write("train.py", "import tensorflow\nfrom third_party import used");
    write("third_party/used.py", "import scipy");
    write("third_party/other.py", "import caffe");
    write("env/pyvenv.cfg", "");
    write("env/lib/a.py", "import torch");
    write(".ipynb_checkpoints/b.py", "import theano");
    EXPECT_EQ(modules(), (Strings{"scipy", "tensorflow"}));
}

TEST_F(CodebaseTest, AScriptBringsOnlyWhatItImports) {
    write("train.py", "import tensorflow, helper");
    write("helper.py", "import pandas");
    write("other.py", "import torch");
    EXPECT_EQ(modules("train.py"), (Strings{"pandas", "tensorflow"}));
}

TEST_F(CodebaseTest, SetupPyIsReadAndNotRun) {
    write("setup.py",
          "raise SystemExit\nNEEDS = ['numpy<2',  # why\n  \"six\"]\n"
          "setup(install_requires=NEEDS, python_requires='>=3.7', extras_require={'tf': ['tensorflow==2.4.1']})");
    const auto codebase = read().value();
    EXPECT_EQ(texts_of(codebase.manifest.requirements), (Strings{"numpy<2", "six"}));
    EXPECT_EQ(texts_of(codebase.optional), Strings{"tensorflow==2.4.1"});
    EXPECT_FALSE(codebase.manifest.python.contains(Version("3.6")));
}

TEST_F(CodebaseTest, EachManifestGivesItsPins) {
    const std::map<std::string, std::string> manifests = {
        {"setup.cfg", "[options]\ninstall_requires =\n    six==1.15.0\n"},
        {"Pipfile", "[packages]\nsix = \"==1.15.0\"\n"},
        {"Pipfile.lock", R"({"default": {"six": {"version": "==1.15.0"}}})"},
        {"poetry.lock", "[[package]]\nname = \"six\"\nversion = \"1.15.0\"\n"},
        {"uv.lock", "[[package]]\nname = \"six\"\nversion = \"1.15.0\"\n"},
        {"pylock.toml", "[[packages]]\nname = \"six\"\nversion = \"1.15.0\"\n"}};
    for (const auto& [name, text] : manifests) {
        auto project = read_project(write(name, text)).value();
        append(project.requirements, project.constraints);
        EXPECT_TRUE(has(texts_of(project.requirements), "six==1.15.0")) << name;
    }
}

TEST_F(CodebaseTest, SaysWhatIsWrongWithAnArgument) {
    write("notes.docx", "");
    for (const char* below : {"", "missing.py", "notes.docx"}) {
        EXPECT_EQ(read(below).error().cause, Cause::bad_input) << below;
    }
}

RC_GTEST_PROP(Manifests, AnyTextIsReadOrRefusedAsBadInput, ()) {
    const Strings pieces = {"setup(",
                            "install_requires",
                            "=",
                            "[",
                            "]",
                            "{",
                            "}",
                            "'six'",
                            "\"six\"",
                            "\"==1\"",
                            ",",
                            ":",
                            "+",
                            "\n",
                            "[packages]\n",
                            "[[package]]\n",
                            "[options]\n",
                            "name",
                            "version",
                            "\"default\"",
                            "A",
                            " "};
    const auto text = join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
    for (const auto read : {&ProjectReader::read_setup_py, &ProjectReader::read_setup_cfg, &ProjectReader::read_pipfile,
                            &ProjectReader::read_pipfile_lock, &ProjectReader::read_toml_lock}) {
        ProjectReader reader;
        const auto result = (reader.*read)(text, "file");
        RC_ASSERT((result || result.error().cause == Cause::bad_input));
    }
}

}  // namespace
}  // namespace tensorup
