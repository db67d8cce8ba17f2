#include "env/failure.h"

#include "catalog/messages.h"
#include "env/record.h"
#include "os/system.h"
#include "support/support.h"

namespace tensorup {
namespace {

using Records = FolderTest;

Finding explained(During during, const char* output) {
    return explain_failure({.status = 1, .err = output}, "the task", during, shipped_catalog());
}

TEST(Failure, TakesTheRootCauseOverItsConsequence) {
    EXPECT_EQ(explained(During::install, "Failed to fetch a.whl\n  No space left on device (os error 28)").cause,
              Cause::disk_full);
    EXPECT_EQ(explained(During::install, "No solution found\nBecause a was not found in the package registry").cause,
              Cause::download_failed);
}

TEST(Failure, QuotesTheLineThatShowsIt) {
    const auto finding =
        explained(During::import, "Traceback\nTypeError: Descriptors cannot be created directly.\nmore");
    EXPECT_EQ(finding.cause, Cause::package_conflict);
    ASSERT_EQ(finding.evidence.size(), 1);
    EXPECT_EQ(words(finding.evidence[0].text), "TypeError: Descriptors cannot be created directly.");
}

TEST(Failure, DoesNotBlameAHarmlessWarning) {
    const auto finding =
        explained(During::import,
                  "W Could not load dynamic library 'libcudart.so.11.0'; dlerror: libcudart.so.11.0: cannot open\n"
                  "  File \"x.py\", line 2: raise ImportError('No module named')\n"
                  "ValueError: something new");
    EXPECT_EQ(finding.cause, Cause::unknown);
    EXPECT_EQ(words(finding.evidence.back().text), "ValueError: something new");
}

TEST(Failure, OnWindowsSaysNoMoreThanTheOutputShows) {
    EXPECT_EQ(
        explained(During::import, "ImportError: Could not find the DLL(s) 'msvcp140.dll or msvcp140_1.dll'.").cause,
        Cause::vc_runtime);
    EXPECT_EQ(explained(During::import,
                        "  File \"pywrap_tensorflow.py\", line 18, in swig_import_helper\n"
                        "ImportError: DLL load failed: The specified module could not be found.\n"
                        "ModuleNotFoundError: No module named '_pywrap_tensorflow_internal'")
                  .cause,
              Cause::unknown);
    // Error 112 is a full disk only on Windows.
    EXPECT_EQ(explained(During::install, "Brak miejsca na dysku. (os error 112)").cause,
              host_os() == Os::windows ? Cause::disk_full : Cause::unknown);
}

TEST_F(Records, OfSchemaOneStayReadable) {
    write(
        ".tensorup/install.json",
        R"({"schema": 1, "fingerprint": "ab", "gpu": true, "slow_start": false, "packages": {"tensorflow": "2.21.0"}})");
    const auto record = read_record(Environment::at(folder())).value();
    EXPECT_TRUE(record.gpu);
    EXPECT_EQ(record.packages.at("tensorflow"), "2.21.0");
    write(".tensorup/install.json", R"({"schema": 1, "gpu": "yes"})");
    EXPECT_FALSE(read_record(Environment::at(folder())));
}

}  // namespace
}  // namespace tensorup
