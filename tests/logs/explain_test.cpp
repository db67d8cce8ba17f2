// The order of findings, and what the catalog adds to them.

#include "explaining.h"

namespace tensorup {
namespace {

constexpr std::string_view no_cudnn =
    "W dso_loader.cc:64] Could not load dynamic library 'libcudnn.so.8'; dlerror: libcudnn.so.8: cannot open\n";

std::string log_of(std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const auto part : parts) {
        text += part;
    }
    return text;
}

Strings all_causes(std::string_view log) {
    Strings found;
    for (const auto& finding : explained(log).findings()) {
        found.push_back(cause_name(finding.cause) + (finding.severity == Severity::error ? "!" : ""));
    }
    return found;
}

TEST(Order, PutsTheRootBeforeAnEarlierConsequence) {
    EXPECT_EQ(all_causes("ERROR: /a/BUILD:1:1: no such package '@icu//': java.io.IOException: thread interrupted\n"
                         "write: No space left on device\n"
                         "FAILED: Build did NOT complete successfully\n"),
              (Strings{"disk-full!", "download-failed!"}));
}

TEST(Order, JoinsAConsequenceToItsCause) {
    const auto findings =
        explained(log_of({no_cudnn, "UnknownError: Failed to get convolution algorithm.\n"})).findings();
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].cause, Cause::cudnn_missing);
    ASSERT_EQ(findings[0].evidence.size(), 2);
    EXPECT_EQ(findings[0].evidence[1].line, 2);
}

TEST(Order, PutsTheUsersOwnErrorBeforeWhatDidNotStopTheProgram) {
    EXPECT_EQ(all_causes(log_of({"I port.cc:153] oneDNN custom operations are on.\n", no_cudnn,
                                 "ValueError: Shapes (2,) and (3,) are incompatible\n"})),
              (Strings{"unknown!", "cudnn-missing!", "harmless"}));
}

TEST(Order, DoesNotBlameThePythonWhenPipNeverReachedTheIndex) {
    EXPECT_EQ(
        all_causes("WARNING: Retrying (Retry(total=0, connect=None)) after connection broken by 'NewConnectionError('\n"
                   "ERROR: No matching distribution found for tensorflow\n"),
        Strings{"download-failed!"});
}

TEST(Order, ASuccessOvercomesOnlyWhatCameBeforeItInItsStage) {
    constexpr std::string_view killed = "gcc: fatal error: Killed signal terminated program cc1plus\n";
    constexpr std::string_view built = "INFO: Build completed successfully, 9 total actions\n";
    EXPECT_EQ(all_causes(log_of({killed, "FAILED: Build did NOT complete successfully\n", built})),
              Strings{"out-of-memory"});
    EXPECT_EQ(all_causes(log_of({built, killed})), Strings{"out-of-memory!"});
    EXPECT_EQ(all_causes(log_of({killed, "Successfully installed tensorflow-2.21.0\n"})), Strings{"out-of-memory!"});
    EXPECT_EQ(all_causes("ERROR: No matching distribution found for tensorflow\nSuccessfully installed pip-25.0\n")[0],
              "python-version!");
}

TEST(Order, ASuccessCountsOnlyIfTheBuildDoesNotCloseAsFailed) {
    constexpr std::string_view killed = "gcc: fatal error: Killed signal terminated program cc1plus\n";
    EXPECT_EQ(all_causes(log_of({killed, "[100%] Built target other\nmake: *** [Makefile:9: all] Error 2\n"})),
              Strings{"out-of-memory!"});
    EXPECT_EQ(all_causes(log_of({killed, "[100%] Built target all\nbash: patchelf: command not found\n"})),
              (Strings{"build-tool-missing!", "out-of-memory"}));
}

TEST(Order, ConfigureIsAStageOfItsOwn) {
    constexpr std::string_view asked_again = "Invalid python path: /a cannot be found.\n";
    for (const auto* end :
         {"Configuration finished\n", "Preconfigured Bazel build configs. You can use any of the below\n",
          "-- Build files have been written to: /a/build\n"}) {
        EXPECT_EQ(all_causes(log_of({asked_again, end})), Strings{"python-config"}) << end;
        EXPECT_EQ(all_causes(log_of({"a.h:1:1: error: 'uint8_t' does not name a type\n", end})),
                  Strings{"source-bug!"});
    }
    EXPECT_EQ(all_causes(log_of({asked_again, "-- Build files have been written to: /a/_deps/eigen-subbuild\n"})),
              Strings{"python-config!"});
    EXPECT_EQ(all_causes("WARNING: Cannot build with CUDA support on Windows.\n"
                         "Starting in TF 2.11, CUDA build is not supported for Windows.\n"),
              Strings{"unsupported-option"});
}

TEST(Order, WhatTheProgramRanOnAfterIsNotWhatStoppedIt) {
    constexpr std::string_view noise = "AttributeError: _ARRAY_API not found\n";
    constexpr std::string_view step = "9/9 [======] - 1s 3ms/step - loss: 0.31\n";
    EXPECT_EQ(all_causes(log_of({noise, step})), Strings{"package-conflict"});
    EXPECT_EQ(all_causes(log_of({noise, step, "KeyError: 'val_acc'\n"})), (Strings{"unknown!", "package-conflict"}));
    EXPECT_EQ(all_causes(log_of({step, noise, step, step, noise})), Strings{"package-conflict!"});
    EXPECT_EQ(all_causes(log_of({noise, step, "Process finished with exit code 1\n"})), Strings{"package-conflict!"});
    EXPECT_EQ(all_causes(log_of({no_cudnn, step})), Strings{"cudnn-missing!"});
}

TEST(Order, OneRetryIsNotWhyPipFindsNothing) {
    EXPECT_EQ(all_causes("WARNING: Retrying (Retry(total=4)) after connection broken by 'ReadTimeoutError('\n"
                         "ERROR: No matching distribution found for tensorflow\n")[0],
              "python-version!");
}

TEST(Findings, NameTheExceptionThatStoppedTheProgramAndNotOneOfTheCleanUp) {
    const auto finding = first_finding(
        "KeyError: 'x'\nException ignored in: <function Pool.__del__>\nTraceback (most recent call last):\n"
        "  File \"a.py\", line 2, in __del__\n    os.remove(self.name)\nPermissionError: [Errno 13] Permission "
        "denied\n");
    EXPECT_EQ(finding.evidence[0].line, 1);
}

TEST(Findings, StopCountingWhereALogIsFullOfThem) {
    std::string log;
    for (int i = 0; i < 20000; ++i) {
        log += "write: No space left on device\n";
    }
    const auto findings = explained(log + "Illegal instruction\n").findings();
    EXPECT_EQ(words(findings[0].evidence[1].text), "(at least 2000 more like it)");
    EXPECT_EQ(findings.at(1).evidence[0].line, 20001);
}

TEST(Findings, FoldRepeatsAndQuoteTheWholeLine) {
    const std::string line = "ERROR: " + std::string(3000, 'x') + ": No space left on device";
    std::string log = "one\n\nthree\n";
    for (int i = 0; i < 50; ++i) {
        log += line + "\n";
    }
    const auto finding = first_finding(log);
    ASSERT_EQ(finding.evidence.size(), 2);
    EXPECT_EQ(words(finding.evidence[0].text), line);
    EXPECT_EQ(finding.evidence[0].line, 4);
    EXPECT_EQ(words(finding.evidence[1].text), "(49 more like it, the last at line 53)");
}

TEST(Findings, RankCandidatesWhereTheLogCannotTell) {
    const auto explanation = explained(
        "ImportError: DLL load failed while importing _pywrap_tensorflow_internal: "
        "A dynamic link library (DLL) initialization routine failed.");
    EXPECT_EQ(causes(explanation.findings(), Severity::error), Strings{"vc-runtime"});
    EXPECT_EQ(causes(explanation.findings(), Severity::warning), Strings{"cpu-isa"});
    EXPECT_TRUE(contains(advice_of(explanation.findings()[0]), "the log does not say why"));
    EXPECT_TRUE(contains(advice_of(explanation.findings()[0]), "--env"));
    EXPECT_EQ(explanation.readings[0].undecided.value_or(Finding()).cause, Cause::unknown);
}

TEST(Findings, IgnoreSourceCodeThatTheLogQuotes) {
    for (const auto* code : {
             "  File \"a.py\", line 3, in f\n    fail('No space left on device')\n",
             "KeyError   Traceback (most recent call last)\n     12     # Illegal instruction\n---> 13 log('Permission "
             "denied')\n",
             "a.cc:7:1: warning: unused\n    7 |   LOG(ERROR) << \"No space left on device\";\n",
             "a.cc:7:1: warning: unused\n  LOG(ERROR) << \"No space left on device\";\n  ^~~\n",
         }) {
        EXPECT_EQ(all_causes(log_of({code, "KeyError: 'x'\n"})), Strings{"unknown!"}) << code;
    }
}

TEST(Findings, ShowCapturedTextAsText) {
    EXPECT_TRUE(
        contains(advice_of(first_finding("gcc: error: unrecognized command-line option '-f{name}'")), "-f{name}"));
}

TEST(Catalog, TellsWhatALibraryOrACapabilityMeans) {
    const std::vector<std::pair<std::string, Strings>> cases = {
        {"ImportError: Could not find 'cudart64_100.dll'.", {"CUDA 10.0", "TensorFlow 1.13 to 2.0"}},
        {"ImportError: libcublas.so.9.0: cannot open shared object file", {"CUDA 9.0", "TensorFlow 1.5 to 1.12"}},
        {"Could not load dynamic library 'cublas64_11.dll'", {"CUDA 11.0 to 11.2", "TensorFlow 2.4 to 2.10"}},
        {"Could not load dynamic library 'libcudnn.so.9'", {"cuDNN 9", "TensorFlow 2.18 to"}},
        {"Successfully opened dynamic library cudart64_110.dll\nCould not load dynamic library 'cusolver64_10.dll'",
         {"CUDA 11.0;", "TensorFlow 2.4 "}},
        {"nvcc fatal   : Unsupported gpu architecture 'compute_120'", {"capability 12.0", "can build for it is 12.8"}},
        {"nvcc fatal   : Unsupported gpu architecture 'compute_30'", {"last CUDA that can build for it is 10.2"}},
        {"Could not find a version that satisfies the requirement tensorflow==1.15.0 (from versions: 2.5.0)",
         {"to 3.7"}},
    };
    for (const auto& [log, expected] : cases) {
        const auto advice = advice_of(first_finding(log));
        for (const auto& part : expected) {
            EXPECT_TRUE(contains(advice, part)) << part << " is not in: " << advice;
        }
    }
}

TEST(OwnRules, MayLackALiteralAndAreCheckedOnLoading) {
    auto files = shipped_catalog().rule_files;
    files["rules/site.toml"] =
        "[[rule]]\nid = 'quota'\ncause = 'disk-full'\nmatch = ['^Q(?<n>\\d)$']\nmessage = 'quota {n}'";
    const auto book = RuleBook::load(files, true).value();
    const auto finding = explain(memory_input("a\nQ7\n"), {}, *book, shipped_catalog()).value().findings()[0];
    EXPECT_EQ(words(finding.summary), "quota 7");
    EXPECT_EQ(finding.evidence[0].line, 2);

    for (const auto& [fault, complaint] : {std::pair{"match = ['(']", "quota is not a valid regular expression"},
                                           {"match = ['<<nothing>>']", "match"},
                                           {"match = ['x']\nrank = 'top'", "rank"},
                                           {"match = ['x']\nfix = ['@nothing']", "fix"}}) {
        files["rules/site.toml"] = std::string("[[rule]]\nid = 'quota'\ncause = 'disk-full'\nmessage = 'm'\n") + fault;
        const auto refused = RuleBook::load(files, true);
        ASSERT_FALSE(refused) << fault;
        EXPECT_TRUE(contains(words(refused.error().summary), complaint)) << words(refused.error().summary);
    }
}

}  // namespace
}  // namespace tensorup
