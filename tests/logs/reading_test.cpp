// From bytes to lines: encodings, blocks, and the prefilter.

#include <iconv.h>
#include <re2/re2.h>

#include "base/decode.h"
#include "explaining.h"
#include "logs/log_reader.h"
#include "logs/normalize.h"
#include "logs/prefilter.h"
#include "logs/unwrap.h"
#include "support/property.h"

namespace tensorup {
namespace {

constexpr std::string_view fault = "cc1plus: out of memory allocating 65536 bytes";

std::string encoded(std::string text, const char* encoding) {
    iconv_t converter = iconv_open(encoding, "UTF-8");
    std::string bytes(text.size() * 4, '\0');
    char* in = text.data();
    char* out = bytes.data();
    size_t in_left = text.size();
    size_t out_left = bytes.size();
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    EXPECT_EQ(in_left, 0) << encoding;
    return bytes.substr(0, bytes.size() - out_left);
}

long long line_feeds(std::string_view text) {
    return std::count(text.begin(), text.end(), '\n');
}

TEST(Encodings, CodePagesAreToldApartAndQuotedRightly) {
    const std::string start = "ImportError: DLL load failed while importing _pywrap_tfe: ";
    const std::vector<std::tuple<const char*, std::string, const char*>> cases = {
        {"CP936", "页面文件太小，无法完成操作。", "page-file"},
        {"CP936", "找不到指定的模块。", "dll-missing"},
        {"CP950", "找不到指定的模組。", "dll-missing"},
        {"CP932", "指定されたモジュールが見つかりません。", "dll-missing"},
        {"CP949", "DLL 초기화 루틴을 실행할 수 없습니다.", "dll-init"},
        {"CP1251", "Не найден указанный модуль.", "dll-missing"},
        {"CP866", "Не найдена указанная процедура.", "dll-export"},
        {"CP1252", "Le module spécifié est introuvable.", "dll-missing"},
        {"CP1252", "%1 ist keine zulässige Win32-Anwendung.", "wrong-architecture"},
        {"UTF-16LE", "找不到指定的模块。", "dll-missing"},
        {"UTF-16BE", "找不到指定的模块。", "dll-missing"},
    };
    for (const auto& [encoding, message, rule] : cases) {
        const auto reading = explained(encoded(start + message + "\r\n", encoding)).readings.at(0);
        EXPECT_EQ(reading.rule, rule) << encoding;
        EXPECT_EQ(words(reading.findings[0].evidence[0].text), start + message) << encoding;
    }
}

TEST(Encodings, AFewWordsOfChineseAreEnough) {
    for (const std::string line :
         {"PermissionError: [WinError 5] 拒绝访问。", "C:\\Users\\张三: No space left on device"}) {
        EXPECT_EQ(words(first_finding(encoded(line, "CP936")).evidence.at(0).text), line);
    }
}

TEST(Encodings, OneLogMayMixThem) {
    const std::string chinese = "a.cc(1): fatal error C1002: 在第2遍中编译器的堆空间不足";
    EXPECT_EQ(words(first_finding("‘UTF-8’\n" + encoded(chinese, "CP936")).evidence[0].text), chinese);
    EXPECT_EQ(first_finding("from cmd\r\n" + encoded(std::string(fault), "UTF-16LE")).cause, Cause::out_of_memory);
}

TEST(Encodings, ANotebookFileIsReadAsItsOutput) {
    const auto finding = first_finding(R"({"cells": [{"outputs": [{
   "output_type": "error",
   "traceback": [
    "\u001b[1;31mModuleNotFoundError\u001b[0m: No module named 'tensorflow'"
   ]}]}], "nbformat": 4})");
    EXPECT_EQ(finding.cause, Cause::wrong_environment);
    EXPECT_EQ(finding.evidence[0].line, 4);
}

TEST(Blocks, ALineIsFoundAndNumberedWhereverABlockEnds) {
    for (size_t shift = 0; shift < 120; shift += 7) {
        const auto before = build_noise(3 * LogReader::block_size - 200) + std::string(shift + 60, '.') + "\n";
        const auto log = before + std::string(fault) + "\n" + build_noise(1000);
        const auto explanation = explained(shift % 2 == 0 ? log : encoded("😀" + log, "UTF-16"));
        const auto finding = explanation.findings()[0];
        ASSERT_EQ(finding.evidence.size(), 1);
        EXPECT_EQ(finding.evidence[0].line, line_feeds(before) + 1);
        EXPECT_EQ(words(finding.evidence[0].text), fault);
        EXPECT_EQ(explanation.lines, line_feeds(log));
    }
}

TEST(Blocks, ALineLongerThanABlockIsSearchedWhole) {
    for (size_t at = LogReader::block_size - 5000; at < LogReader::block_size + 100; at += 499) {
        const auto log = "first\n" + std::string(LogReader::block_size + at, 'x') + " " + std::string(fault) + " " +
                         std::string(LogReader::block_size, 'y');
        const auto finding = first_finding(log);
        ASSERT_EQ(finding.cause, Cause::out_of_memory) << at;
        EXPECT_EQ(finding.evidence[0].line, 2);
        EXPECT_LE(words(finding.evidence[0].text).size(), 17000);
    }
}

TEST(Blocks, CarriageReturnsAloneCountAsLineEnds) {
    EXPECT_EQ(first_finding("a\rb\r" + std::string(fault) + "\r").evidence[0].line, 3);
}

TEST(Unwrapping, LeavesWholeLinesThatHappenToFillAWidth) {
    const std::string full = "Downloading tensorflow-2.9.1.whl " + std::string(47, '.');
    for (const auto& text : {full + "\nKilled\n", "===== failures " + std::string(65, '=') + "\nthe first\n",
                             std::string("step 10 of the long run is done, and took 1.25 seconds\nsaved\n"
                                         "step 20 of the long run is done, and took 1.31 seconds\nsaved\n")}) {
        EXPECT_EQ(unwrapped(text, true).value_or(text), text);
    }
}

TEST(Unwrapping, JoinsWhatPowerShellBroke) {
    const auto finding = first_finding(
        "python : ModuleNotFoundError: No module \nnamed 'tensorflow'\nAt line:1 char:1\n+ python a.py 2> log\n"
        "    + CategoryInfo          : NotSpecified: (:String) [], RemoteException\n"
        "    + FullyQualifiedErrorId : NativeCommandError\n");
    EXPECT_EQ(finding.cause, Cause::wrong_environment);
}

TEST(Unwrapping, PartsPaddedLinesThatWereCopiedWithoutBreaks) {
    const std::string padding(80, ' ');
    EXPECT_EQ(
        first_finding("Collecting tensorflow" + padding + "Downloading" + padding + "1 of 9" + padding + "MemoryError")
            .cause,
        Cause::out_of_memory);
}

TEST(Refusals, NameTheCause) {
    const auto refusal = [](std::string_view bytes) {
        return words(explain(memory_input(bytes), {}, shipped_rules(), shipped_catalog()).error().summary);
    };
    std::string junk;
    for (unsigned i = 1; i < 5000; ++i) {
        junk += static_cast<char>(i * i / 3 + 1);
    }
    EXPECT_TRUE(contains(refusal(junk), "not a text log"));

    EXPECT_TRUE(contains(refusal(std::string("\x1F\x8B\x08\0\0\0\0\0\0\x03 no gzip", 18)), "cannot be unpacked"));
    EXPECT_EQ(words(first_finding(" \r\n\n").summary), "the log is empty");
}

TEST(Literals, AreThoseThatEveryMatchHolds) {
    using Sets = std::vector<Strings>;
    EXPECT_EQ(required_literals(R"(Hello\.World \d+ (?:apples|oranges) maybes?)"),
              (Sets{{"hello.world "}, {" apples maybes", " apples maybe", " oranges maybes", " oranges maybe"}}));
    EXPECT_EQ(required_literals(R"((?:apples|fig) [[:alpha:]xxxxx](?:optional)?\x41bcd"quote)"), (Sets{{"quote"}}));
    EXPECT_EQ(required_literals("either one|x"), Sets());
}

rc::Gen<std::string> made_of(const Strings& pieces) {
    return rc::gen::map(rc::gen::container<Strings>(rc::gen::elementOf(pieces)),
                        [](const Strings& parts) { return join(parts, ""); });
}

RC_GTEST_PROP(Literals, AreInEveryTextThatMatches, ()) {
    const auto pattern = *rc::gen::resize(14, made_of({"aaa", "aab", "b", "a", "(?:aa|bbb)", "(?:aaaaa|bb.aaaaa)",
                                                       "(?:ab)", "?", "+", "*", "{2}", "{0,1}", ".", "[ab]", "|"}));
    const RE2 expression(pattern, RE2::Quiet);
    const auto required = required_literals(pattern);
    for (int i = 0; i < 20 && expression.ok(); ++i) {
        const auto text = *made_of({"aaa", "aab", "b", "a", "bbb"});
        re2::StringPiece match;
        for (const auto& any :
             expression.Match(text, 0, text.size(), RE2::UNANCHORED, &match, 1) ? required : std::vector<Strings>()) {
            RC_ASSERT(std::any_of(any.begin(), any.end(), [&](const auto& literal) {
                return contains({match.data(), match.size()}, literal);
            }));
        }
    }
}

RC_GTEST_PROP(Prefilter, CatchesExactlyThePatternsWhoseLiteralIsThere, ()) {
    const std::vector<std::vector<Strings>> patterns = {{{"ababa"}}, {{"bb aab", "a b a"}}, {{"aaaaaab"}}};
    const auto text = std::string(*rc::gen::inRange(0, 600), '.') +
                      *made_of({"a", "A", "b", "B", " ", "aa", "ab", "\n"}) +
                      std::string(*rc::gen::inRange(0, 600), '.');
    Prefilter prefilter(patterns);
    const auto& catches = prefilter.scan(text);
    for (size_t i = 0; i < patterns.size(); ++i) {
        const auto& any = patterns[i][0];
        RC_ASSERT(
            std::any_of(catches.begin(), catches.end(), [&](const auto& c) { return c.pattern == i; }) ==
            std::any_of(any.begin(), any.end(), [&](const auto& literal) { return contains(lower(text), literal); }));
    }
}

RC_GTEST_PROP(Normalizing, KeepsTheNumberOfLines, ()) {
    auto text = *made_of({"\n", "\r", "\x1B", "[", "]", "0m", "> ", "&gt;", "\\n", "\"", "\"nbformat\"", " ",
                          "ERROR: ", std::string(40, 'x'), std::string(1, '\0'), "\u00A0", "字"});
    const auto lines = line_feeds(text);
    strip_controls(text);
    strip_pasting(text);
    for (const auto& reading : other_readings(text)) {
        RC_ASSERT(line_feeds(reading) == lines);
    }
    RC_ASSERT(line_feeds(unwrapped(text, true).value_or(text)) == lines);
}

RC_GTEST_PROP(AnyBytes, AroundAFaultLeaveItFoundOnItsLine, ()) {
    const auto noise = [] {
        return build_noise(3000) + replace_all(*rc::gen::arbitrary<std::string>(), "\r", "") + "\n\n";
    };
    const auto before = noise();
    const auto finding = first_finding(before + std::string(fault) + "\n\n" + noise());
    RC_ASSERT(finding.cause == Cause::out_of_memory);
    RC_ASSERT(finding.evidence[0].line.value_or(0) == line_feeds(before) + 1);
}

}  // namespace
}  // namespace tensorup
