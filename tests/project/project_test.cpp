#include "project/project.h"

#include "project/project_reader.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

Strings lines_of(const std::vector<Requirement>& requirements) {
    Strings lines;
    for (const auto& requirement : requirements) {
        lines.push_back(requirement.line());
    }
    return lines;
}

class ProjectFile : public FolderTest {
  protected:
    Project read(const std::string& name, std::string_view content) const {
        const auto project = read_project(write(name, content));
        EXPECT_TRUE(project) << words(project.error().summary);
        return project.value_or(Project());
    }

    std::string complaint(const std::string& name, std::string_view content) const {
        const auto project = read_project(write(name, content));
        return project || project.error().cause != Cause::bad_input ? "(none)" : words(project.error().summary);
    }
};

TEST_F(ProjectFile, FollowsIncludesAndOptions) {
    write("more/base.txt", "numpy==1.16.2\n-c limits.txt\n");
    write("more/limits.txt", "scipy<1.3\n");
    const auto project =
        read("requirements.txt",
             "# old\n-i https://mirror.example/simple --trusted-host mirror.example\n-r more/base.txt\n"
             "-f wheels\nTensorFlow-GPU == 1.13.1  # pinned\nsix==1.12.0 \\\n  --hash=sha256:ab \\\n"
             "  --hash sha256:cd\ngit+https://host.example/a.git@v1#egg=a\n-e ./tool\n");
    EXPECT_EQ(lines_of(project.requirements),
              (Strings{"numpy==1.16.2", "tensorflow-gpu==1.13.1", "six==1.12.0 --hash=sha256:ab --hash=sha256:cd",
                       "git+https://host.example/a.git@v1#egg=a", "-e " + to_utf8(folder() / "tool")}));
    EXPECT_EQ(lines_of(project.constraints), Strings{"scipy<1.3"});
    EXPECT_EQ(project.index.index_url, "https://mirror.example/simple");
    EXPECT_EQ(project.index.trusted_hosts, Strings{"mirror.example"});
    EXPECT_EQ(project.index.find_links, Strings{to_utf8(folder() / "wheels")});
}

TEST_F(ProjectFile, NamesTheLineThatIsWrong) {
    EXPECT_TRUE(contains(complaint("a.txt", "six\n\ntensorflow=2.3\n"),
                         "a.txt, line 3: cannot read `tensorflow=2.3` as a requirement: pip writes =="));
    EXPECT_TRUE(contains(complaint("a.txt", "six; python_version\n"), "line 1: cannot read the condition"));
    EXPECT_TRUE(contains(complaint("a.txt", "--frobnicate 1\n"), "`--frobnicate` is not an option"));
    EXPECT_TRUE(contains(complaint("a.txt", "-r a.txt\n"), "includes itself"));
    EXPECT_TRUE(contains(complaint("a.txt", "-r b.txt\n"), "b.txt"));
    EXPECT_TRUE(contains(complaint("a.txt", "PK\x03\x04zip"), "not text"));
    EXPECT_TRUE(contains(complaint("p.toml", "[project]\ndependencies = [\n'a b']"), "line 3: cannot read `a b`"));
    EXPECT_TRUE(contains(complaint("p.toml", "[tool.black]\n"), "neither `dependencies`"));
    EXPECT_TRUE(contains(complaint("e.yml", "dependencies:\n  - a\n  - tensorflow=two\n"), "line 3: cannot read"));
    EXPECT_TRUE(contains(complaint("e.yml", "name: x\n"), "no list called `dependencies`"));
}

TEST_F(ProjectFile, TakesSpacesCopiedFromAPageAndRemarksOnAnEmptyFile) {
    EXPECT_EQ(lines_of(read("e.yml", "dependencies:\n-\u00A0tensorflow=1.14\n").requirements),
              Strings{"tensorflow==1.14.*"});
    EXPECT_EQ(causes(read("a.txt", "# nothing\n").notes, Severity::warning), Strings{"bad-input"});
}

TEST_F(ProjectFile, RefusesPastItsLimits) {
    EXPECT_TRUE(contains(complaint("a.txt", std::string(5U << 20U, '\n')), "larger than 4096 KB"));
    EXPECT_TRUE(contains(complaint("a.txt", join(Strings(5001, "./a"), "\n")), "more than 5000 requirements"));
    write("b.txt", "");
    EXPECT_TRUE(contains(complaint("a.txt", join(Strings(101, "-r b.txt"), "\n")), "more than 100 files"));
    EXPECT_TRUE(contains(complaint("e.yml", "dependencies: " + std::string(100000, '[')), "nested too deeply"));
    EXPECT_TRUE(contains(complaint("p.toml", "a = " + std::string(100000, '[')), "depth"));
    EXPECT_TRUE(contains(complaint("p.toml", join(Strings(100000, "a"), ".") + " = 1"), "nested too deeply"));
}

TEST_F(ProjectFile, ReadsPyproject) {
    const auto project =
        read("pyproject.toml",
             "[project]\nrequires-python = '>=3.8,<3.11'\ndependencies = ['pandas']\n"
             "[project.optional-dependencies]\ndocs = ['sphinx']\ngpu = ['tensorflow-gpu~=2.8.0', 'x']\n");
    EXPECT_EQ(project.python.text(), ">=3.8,<3.11");
    EXPECT_EQ(lines_of(project.requirements), (Strings{"pandas", "tensorflow~=2.8.0"}));
    EXPECT_EQ(project.notes.size(), 1);
}

TEST_F(ProjectFile, TranslatesPoetry) {
    const auto project =
        read("pyproject.toml",
             "[tool.poetry.dependencies]\npython = '^3.8'\na = '^0.2.3'\nb = '~1.2.3'\nc = '*'\nd = '1.4'\n"
             "e = {version = '>= 1, < 2', extras = ['x'], python = '<3.10'}\nf = {version = '1', optional = true}\n"
             "tensorflow = [{version = '^2.9', platform = 'linux'}]\n");
    EXPECT_EQ(project.python.text(), ">=3.8,<4");
    EXPECT_EQ(lines_of(project.requirements),
              (Strings{"a>=0.2.3,<0.3", "b>=1.2.3,<1.3", "c", "d==1.4", "e[x]>=1,<2 ; python_full_version < '3.10'",
                       "tensorflow>=2.9,<3 ; sys_platform == 'linux'"}));
}

TEST_F(ProjectFile, ReadsAnExportedCondaEnvironment) {
    write("extra.txt", "six\n");
    const auto project = read("environment.yml",
                              "name: old\nchannels: [defaults]\ndependencies:\n  - python=3.6.8=h0371630_0\n"
                              "  - tensorflow-gpu=1.13\n  - conda-forge::numpy >=1.16, <1.17\n  - jpeg 9b h024ee3a_2\n"
                              "  - pip:\n    - tqdm==4.31.1\n    - -r file:extra.txt\n");
    EXPECT_EQ(project.python.text(), "==3.6.*");
    EXPECT_EQ(lines_of(project.requirements), (Strings{"tensorflow-gpu==1.13.*", "tqdm==4.31.1", "six"}));
    ASSERT_EQ(project.conda.size(), 2);
    EXPECT_EQ(project.conda[0].name + project.conda[0].version, "numpy>=1.16,<1.17");
    EXPECT_EQ(project.conda[1].name + project.conda[1].version, "jpeg=9b");
    EXPECT_TRUE(contains(words(project.notes.at(0).summary), "not from defaults"));
}

RC_GTEST_PROP(ProjectText, GivesTheSameRequirementsInEveryFormatAndLayout, ()) {
    const auto wanted =
        *rc::gen::container<Strings>(rc::gen::elementOf(Strings{"tensorflow==2.3.1", "numpy>=1.16,<2", "a-b[c]"}));
    const auto end = *rc::gen::elementOf(Strings{"\n", "\r\n", "\r", "  \n\n", " # why\n"});
    std::string plain;
    std::string toml = "[project]" + end + "dependencies = [" + end;
    std::string yaml = "dependencies:" + end + "- pip:" + end;
    for (const auto& line : wanted) {
        const auto typed = *rc::gen::elementOf(Strings{line, upper(line), replace_all(line, "==", " == ")});
        plain.append(typed).append(end);
        toml.append("'").append(typed).append("',").append(end);
        yaml.append("  - ").append(typed).append(end);
    }
    std::array<ProjectReader, 3> readers;
    RC_ASSERT(readers[0].read_requirements(plain, "r") && readers[1].read_pyproject(toml + "]", "p") &&
              readers[2].read_environment(yaml, "e"));
    for (const auto& reader : readers) {
        RC_ASSERT(lines_of(reader.project.requirements) == wanted);
    }
}

}  // namespace
}  // namespace tensorup
