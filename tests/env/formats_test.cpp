#include "binary/ld_cache.h"
#include "env/loader/dll_search.h"
#include "inspection/tensorflow_build.h"
#include "python/distribution.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

using Metadata = FolderTest;

template <class Number>
std::string bytes_of(Number number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// A 32-bit libz before the 64-bit one, as ldconfig lists them.
std::string ld_cache() {
    using namespace std::string_literals;
    const auto entry = [](uint32_t flags, uint32_t path) {
        return bytes_of(flags) + bytes_of(96U) + bytes_of(path) + std::string(12, '\0');
    };
    return "glibc-ld.so.cache1.1" + bytes_of(2U) + std::string(24, '\0') + entry(3, 101) + entry(0x303, 105) +
           "libz\0/32\0/64\0"s;
}

TEST(LdCache, GivesTheLibrariesOfThisArchitecture) {
    const std::map<std::string, std::string> expected = {{"libz", "/64"}};
    EXPECT_EQ(parse_ld_cache(ld_cache()), expected);
    EXPECT_EQ(parse_ld_cache("ld.so-1.7.0 and its table" + ld_cache()), expected);
}

RC_GTEST_PROP(LdCache, WhenDamagedYieldsOnlyItsOwnText, ()) {
    auto cache = ld_cache();
    cache[*rc::gen::inRange<size_t>(0, cache.size())] = *rc::gen::arbitrary<char>();
    cache.resize(*rc::gen::inRange<size_t>(cache.size() - 20, cache.size() + 1));
    for (const auto& [name, path] : parse_ld_cache(cache)) {
        RC_ASSERT(contains(cache, name) && contains(cache, path));
    }
}

TensorflowBuild build_of(const char* version, Os os, const std::string& info, const std::string& config) {
    const auto read = [&](const std::string& path) -> std::optional<std::string> {
        return path.ends_with("build_info.py") ? info : (path.ends_with("cuda_config.h") ? config : "msvcp_dll_names");
    };
    return read_tensorflow_build(read, os, Version(version), shipped_catalog());
}

TEST(TensorflowBuild, TakesNamesFromTheHeaderAndNotFromBuildInfo) {
    const auto build = build_of("2.10.1", Os::windows,
                                "[('cudart_dll_name', 'cudart64_112.dll'), ('cudnn_version', '64_8'), "
                                "('is_cuda_build', True), ('msvcp_dll_names', 'a.dll,b.dll')]",
                                "#define TF_CUDA_VERSION \"64_112\"\r\n#define TF_CUDART_VERSION \"64_110\"\r\n#define "
                                "TF_CUBLAS_VERSION \"64_11\"\r\n");
    EXPECT_EQ(build.built_with, Version("11.2"));
    EXPECT_EQ(build.cuda_libraries, (Strings{"cudart64_110.dll", "cublas64_11.dll", "cublasLt64_11.dll"}));
    EXPECT_EQ(build.checked_dlls, (Strings{"a.dll", "b.dll"}));
}

TEST(TensorflowBuild, KnowsTheOlderForms) {
    const auto ten = build_of("2.2.0", Os::linux, "is_cuda_build = True\n", "").cuda_libraries;
    EXPECT_TRUE(has(ten, "libcudart.so.10.1") && has(ten, "libcublas.so.10") && has(ten, "libcudnn.so.7"));
    EXPECT_EQ(build_of("1.11.0", Os::linux, "is_cuda_build = True\n", "").cuda_libraries, Strings())
        << "it links to them";
    EXPECT_FALSE(build_of("2.2.0", Os::linux, "is_cuda_build = False\n", "").cuda);
}

TEST(DllSearch, LeavesOutPathFromPython38) {
    const WindowsPlaces places{"app", "win", {"on-path"}, {"added"}, {"kernel32.dll"}};
    const auto order = [&](DllSearch::Order which) {
        Strings folders;
        for (const auto& file : DllSearch(places, which, "own").candidates("a.dll", nullptr)) {
            folders.push_back(file.is_absolute() ? "." : to_utf8(file.parent_path().filename()));
        }
        return join(folders, " ");
    };
    EXPECT_EQ(order(DllSearch::Order::standard), "app System32 System win . on-path");
    EXPECT_EQ(order(DllSearch::Order::altered), "own System32 System win . on-path");
    EXPECT_EQ(order(DllSearch::Order::safe), "own app added System32");
}

TEST(DllSearch, NeedsTheCRuntimesApiSetsAsFilesBeforeWindows10) {
    WindowsPlaces places{.known_dlls = {"kernel32.dll"}};
    const DllSearch search(places, DllSearch::Order::standard);
    EXPECT_TRUE(search.is_given("KERNEL32.dll") && search.is_given("api-ms-win-crt-heap-l1-1-0.dll"));
    places.has_api_sets = false;
    EXPECT_FALSE(search.is_given("api-ms-win-crt-heap-l1-1-0.dll"));
}

TEST_F(Metadata, IsReadWithAnyLineEnd) {
    write("Some_Thing-1.2+cpu.dist-info/METADATA",
          "Name: x\r\nRequires-Dist: numpy (<2)\r\n\r\nRequires-Dist: in-the-text\r\n");
    write("Some_Thing-1.2+cpu.dist-info/RECORD", "\"a,b.py\",sha256=x,12\r\n\r\nc\\d.py,,\r\nnonsense\r\n");
    write("~ensorflow-2.0.dist-info/METADATA", "");
    const auto found = distributions_in({folder()});
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].name + " " + found[0].version.text(), "some-thing 1.2");
    ASSERT_EQ(found[0].requirements().size(), 1);
    const auto files = found[0].files();
    ASSERT_EQ(files.size(), 2);
    EXPECT_EQ(files[0].path + " " + files[1].path, "a,b.py c/d.py");
    EXPECT_EQ(files[0].size, 12);
}

}  // namespace
}  // namespace tensorup
