#include "machine/machine_json.h"

#include <nlohmann/json.hpp>

#include "support/property.h"
#include "support/random_machine.h"

namespace tensorup {
namespace {

std::string complaint(const std::string& text) {
    const auto machine = parse_machine(text, "m.json");
    return machine ? "(none)" : words(machine.error().summary);
}

TEST(MachineFile, TellsUnknownFromNone) {
    const auto unknown = parse_machine(R"({"schema": 1})", "").value();
    EXPECT_FALSE(unknown.gpus || unknown.driver.known || unknown.cpu_features);
    const auto none = parse_machine(R"({"schema": 1, "gpus": [], "driver": null})", "").value();
    EXPECT_TRUE(none.gpus->empty() && none.driver.is_absent());
}

TEST(MachineFile, TakesWhatPeopleType) {
    const auto machine = parse_machine(R"({"OS": {"Kind": "Windows", "arch": "AMD64"}, "later_key": [1],
        "cpu": {"threads": "8", "features": "SSE3 sse4.2 AVX"}, "gpus": [{"compute_capability": 8.6}],
        "tools": [{"name": "GCC", "version": "11.4.0-1ubuntu1"}]})",
                                       "")
                             .value();
    EXPECT_EQ(machine.os_kind, "windows");
    EXPECT_EQ(machine.arch, "x86_64");
    EXPECT_EQ(machine.threads, 8);
    EXPECT_EQ(machine.cpu_features, (Strings{"pni", "sse4_2", "avx"}));
    EXPECT_EQ(machine.gpus->at(0).capability, Version("8.6"));
    EXPECT_EQ(machine.tool_versions("gcc"), Versions{Version("11.4.0")});
}

TEST(MachineFile, RefusesWhatItCouldMisread) {
    EXPECT_TRUE(
        contains(complaint(R"({"pythons": [{"version": 3.10}]})"), "`pythons[0].version` must be a version in quotes"));
    EXPECT_TRUE(contains(complaint(R"({"gpus": [{"compute_capability": "86"}]})"), "must be a capability"));
    EXPECT_TRUE(contains(complaint(R"({"gpus": "none"})"), "`gpus` must be a list"));
    EXPECT_TRUE(contains(complaint(R"({"schema": 2})"), "schema 2"));
    EXPECT_TRUE(contains(complaint(R"({"schema": 1, "route": "wheel"})"), "does not describe a machine"));
    EXPECT_TRUE(contains(complaint("[]"), "does not describe a machine"));
    EXPECT_TRUE(contains(complaint("{\n\"os\": }"), "line 2"));
    EXPECT_TRUE(contains(complaint(std::string(100000, '[')), "nests deeper than 32"));
}

RC_GTEST_PROP(MachineFile, GivesBackWhatWasWritten, ()) {
    const auto machine = random_machine();
    RC_ASSERT(parse_machine(machine_to_json(machine).dump(), "").value() == machine);
}

RC_GTEST_PROP(MachineFile, RefusesEveryTruncation, ()) {
    const auto text = machine_to_json(random_machine()).dump();
    const auto cut = parse_machine(text.substr(0, *rc::gen::inRange<size_t>(0, text.size())), "");
    RC_ASSERT(!cut && cut.error().cause == Cause::bad_input);
}

}  // namespace
}  // namespace tensorup
