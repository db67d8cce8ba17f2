#include "bazel/find.h"

#include "os/sha256.h"
#include "support/support.h"

namespace tensorup {
namespace {

/// In the files of these tests, $a stands for the hash of "a".
std::string with_hashes(std::string text) {
    for (const std::string name : {"a", "b", "c"}) {
        text = replace_all(text, std::string("$").append(name), sha256(name));
    }
    return text;
}

class Find : public FolderTest, public Contents {
  protected:
    Result<const TextFiles*> members(const std::string& hash) override {
        return archives.contains(hash) ? &archives.at(hash) : nullptr;
    }
    std::optional<std::string> text(const std::string& hash) override {
        return texts.contains(hash) ? std::optional(texts.at(hash)) : std::nullopt;
    }

    /// "NAME URL...", for each archive.
    Strings find(const TextFiles& files) {
        for (const auto& [name, content] : files) {
            write(name, with_hashes(content));
        }
        inputs.checkout = folder();
        found = find_declarations(inputs, *this);
        Strings lines;
        for (const auto& archive : found.archives) {
            lines.push_back(archive.name + " " + join(archive.urls, " "));
        }
        return lines;
    }

    Strings reasons() const {
        Strings lines;
        for (const auto& item : found.unresolved) {
            lines.push_back(item.name + ": " + words(item.reason));
        }
        return lines;
    }

    WorkspaceInputs inputs;
    std::map<std::string, TextFiles> archives;
    std::map<std::string, std::string> texts;
    Declarations found;
};

TEST_F(Find, ReadsTheLayoutOfTensorFlow1) {
    inputs.variables["SYSTEM_LIBS"] = "zlib";
    EXPECT_EQ(find({{"WORKSPACE", "workspace(name = 'org')\nload('@org//tf:workspace.bzl', 'deps')\ndeps()"},
                    {"tf/workspace.bzl", R"(
def _get(ctx):
  if ctx.name not in ctx.os.environ.get("SYSTEM_LIBS", "").split(","):
    ctx.download_and_extract(ctx.attr.from_, "", ctx.attr.sum, ctx.attr.type, "")
  if ctx.execute(["patch"]).return_code != 0:
    fail("no patch")
get = repository_rule(implementation = _get, attrs = {"from_": attr.string_list(), "type": attr.string()})
def deps():
  native.new_http_archive(name = "eigen", url = "http://e", sha256 = "$a", build_file = str(Label("//:e.BUILD")))
  get(name = "png", from_ = ["http://m", "http://p"], sum = "$b")
  get(name = "zlib", from_ = ["http://z"], sum = "$c")
  native.bind(name = "png", actual = "@png//:png")
  java_import_external(name = "junit", jar_urls = ["http://j"], jar_sha256 = "$c")
  filegroup_external(name = "font", sha256_urls = {"$a": ["http://f"]})
)"}}),
              (Strings{"eigen http://e", "png http://m http://p", "junit http://j", "font http://f"}));
    EXPECT_EQ(reasons(), Strings());
    EXPECT_EQ(found.archives[1].place, "//tf:workspace.bzl:10");
}

TEST_F(Find, GoesOnAfterACheckThatFails) {
    inputs.bazel_version = "0.5.4";
    EXPECT_EQ(find({{"WORKSPACE", R"(
def check():
  if "bazel_version" in dir(native) and native.bazel_version < "0.9":
    fail("Bazel is " "too old")
def deps():
  check()
  http_archive(name = "x", url = "http://x", sha256 = "$a", remote_file_urls = {"f": ["http://f"]},
               remote_file_integrity = {"f": "$b"})
deps())"}}),
              (Strings{"x http://f", "x http://x"}));
    EXPECT_EQ(reasons(), Strings{"//:WORKSPACE:4: it fails with: Bazel is too old"});
}

TEST_F(Find, TakesTheLastDeclarationBeforeALoadAndNoneAfter) {
    EXPECT_EQ(find({{"WORKSPACE", R"(
http_archive(name = "x", url = "http://1", sha256 = "$a")
http_archive(name = "x", url = "http://2", sha256 = "$a")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
http_archive(name = "x", url = "http://3", sha256 = "$a")
maybe(http_file, "y", urls = ["http://4"], integrity = "sha256-ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs=")
maybe(http_file, name = "y", urls = ["http://5"], sha256 = "$a")
)"}}),
              (Strings{"x http://2", "y http://4"}));
    EXPECT_EQ(found.archives[1].sha256, sha256("a"));
}

TEST_F(Find, LooksIntoAnArchiveOnceItIsThereAndPatchesIt) {
    const TextFiles files = {
        {"WORKSPACE", R"(
http_archive(name = "outer", url = "http://o", sha256 = "$a", strip_prefix = "top", patches = ["//:fix.patch"],
             patch_args = ["-p1"])
load("@outer//bzl:deps.bzl", "deps")
deps())"},
        {"fix.patch", "--- a/bzl/url.bzl\n+++ b/bzl/url.bzl\n@@ -1 +1 @@\n-URL = 'old'\n+URL = 'new'\n"}};
    EXPECT_EQ(find(files), Strings{"outer http://o"});
    EXPECT_EQ(found.unresolved.at(0).kind, Unresolved::Kind::waiting);
    EXPECT_TRUE(found.archives[0].is_read);

    archives[sha256("a")] = {
        {"top/bzl/url.bzl", "# moved\nURL = 'old'\n"},
        {"top/bzl/deps.bzl", with_hashes("load(':url.bzl', 'URL')\ndef deps():\n"
                                         "  native.http_file(name = 'inner', url = URL, sha256 = '$b')")}};
    EXPECT_EQ(find(files), (Strings{"outer http://o", "inner new"}));
    EXPECT_EQ(found.archives[1].origin, Archive::Origin::nested);
    EXPECT_EQ(reasons(), Strings());
}

// As from TensorFlow 2.18: a vendored folder, a list that one rule downloads and writes out, and a rule for each entry.
TEST_F(Find, FollowsHermeticCudaThroughGeneratedFiles) {
    const TextFiles files = {{"WORKSPACE", R"(
def _vendored(ctx):
    ctx.symlink(ctx.path(ctx.attr._root).dirname.get_child(ctx.attr.path), ".")
repository_rule(_vendored, attrs = {"_root": attr.label(default = "//:unused")})(name = "xla", path = "third/xla")
load("@xla//gpu:cuda.bzl", "listing", "part")
listing(name = "list")
load("@list//:parts.bzl", "PARTS")
[part(name = name, by_arch = PARTS[name]) for name in PARTS]
)"},
                             {"third/xla/gpu/cuda.bzl", R"(
def _listing(ctx):
    parts = {}
    if ctx.getenv("CUDA"):
        ctx.download(url = "http://n/%s.json" % ctx.getenv("CUDA"), sha256 = "$a", output = "list.json")
        parts = json.decode(ctx.read("list.json"))
    ctx.file("parts.bzl", "PARTS = {}".format(parts))
def _part(ctx):
    ctx.download_and_extract(*ctx.attr.by_arch[ctx.execute(["uname", "-m"]).stdout.strip()])
listing = repository_rule(_listing)
part = repository_rule(_part)
)"}};
    EXPECT_EQ(find(files), Strings());
    inputs.variables["CUDA"] = "12.5";
    EXPECT_EQ(find(files), Strings{"list http://n/12.5.json"});
    EXPECT_EQ(found.unresolved.size(), 1U);
    texts[sha256("a")] =
        with_hashes(R"({"nvcc": {"x86_64": ["http://x", "", "$b"], "aarch64": ["http://a", "", "$c"]}})");
    EXPECT_EQ(find(files), (Strings{"list http://n/12.5.json", "nvcc http://x"}));
    EXPECT_EQ(reasons(), Strings());
}

TEST_F(Find, SaysWhatItCannotResolveAndReadsNothingOutside) {
    EXPECT_EQ(find({{"secret", "http://inside"}, {"loop.bzl", "load(':loop.bzl', 'a')"}, {"WORKSPACE", R"(
load("@nobody//:a.bzl", "a")
load("//:absent.bzl", "b")
load("//:loop.bzl", "a")
http_archive(name = "bare", url = "http://b")
git_repository(name = "git", remote = "http://g")
def _peek(ctx):
    ctx.download(ctx.read(ctx.attr.file), sha256 = "$a")
repository_rule(_peek)(name = "peek", file = ")" + replace_all(to_utf8(folder() / "secret"), "\\", "/") + "\")"}}),
              Strings());
    const auto told = reasons();
    ASSERT_EQ(told.size(), 5U);
    EXPECT_EQ(told[0], "@nobody//:a.bzl: nothing declares @nobody");
    EXPECT_EQ(told[1], "//:absent.bzl: there is no such file");
    EXPECT_TRUE(contains(told[2], "http://b is declared with no SHA-256"));
    EXPECT_EQ(told[3], "git: git_repository gets http://g without using the cache");
    EXPECT_EQ(found.unresolved[4].kind, Unresolved::Kind::generated);
}

TEST_F(Find, ReadsModulesAndBothKindsOfLockFile) {
    inputs.use_modules = true;
    texts[sha256("a")] = with_hashes(R"({"url": "http://h/z.zip", "integrity": "$b", "patches": {"p.patch": "$c"}})");
    texts[sha256("b")] = R"({"mirrors": ["http://mirror/"]})";
    EXPECT_EQ(find({{"MODULE.bazel", R"(
bazel_dep(name = "own")
archive_override(module_name = "own", urls = ["http://own"], integrity = "$a")
use_repo(use_extension("//:ext.bzl", "ext"), "made"))"},
                    {"ext.bzl",
                     "ext = module_extension(lambda ctx: native.http_file(name = 'made', url = 'http://made', sha256 = "
                     "'$a'))"},
                    {"MODULE.bazel.lock", R"({"lockFileVersion": 13,
 "moduleDepGraph": {"old@1": {"repoSpec": {"attributes": {"urls": ["--http://old"], "integrity": "--$a"}}}},
 "registryFileHashes": {"http://r/bazel_registry.json": "$b", "http://r/modules/z/1/source.json": "$a",
                        "http://r/modules/y/1/MODULE.bazel": "not found"},
 "moduleExtensions": {"e": {"general": {"generatedRepoSpecs": {"tool": {"attributes": {"url": "http://t", "sha256": "$c"}}}}}}})"}}),
              (Strings{"own http://own", "made http://made", "old@1 http://old",
                       "registry bazel_registry.json http://r/bazel_registry.json",
                       "z@1 source.json http://r/modules/z/1/source.json", "z@1 http://mirror/h/z.zip http://h/z.zip",
                       "z@1 http://r/modules/z/1/patches/p.patch", "tool http://t"}));
    EXPECT_EQ(reasons(), Strings());
    find({{"MODULE.bazel.lock", std::string(100'000, '[')}});
    EXPECT_TRUE(contains(reasons().at(0), "not a lock file"));
}

}  // namespace
}  // namespace tensorup
