#pragma once

#include "plan/plan.h"
#include "project/project_reader.h"
#include "support/support.h"

namespace tensorup {

/// A current machine with no GPU, to be changed one fact at a time.
struct Pc {
    explicit Pc(Os os) {
        machine = {.os_kind = std::string(os_name(os)), .arch = "x86_64", .glibc = {true}, .wsl = false};
        machine.glibc.value = os == Os::linux ? Version::parse("2.39") : std::nullopt;
        machine.driver.known = true;
        machine.gpus.emplace();
        machine.tools.emplace();
        cpu("sse2 pni ssse3 sse4_1 sse4_2 popcnt avx avx2 fma").pythons("3.12.3");
    }

    Pc& cpu(const char* features) {
        machine.cpu_features = split(features, " ");
        return *this;
    }

    Pc& gpu(const char* capability, const char* driver) {
        machine.gpus->push_back({"card", Version(capability)});
        machine.driver.value = Version::parse(driver);
        return *this;
    }

    Pc& pythons(const char* versions, long long bits = 64) {
        machine.pythons.emplace();
        for (const auto& version : split(versions, " ")) {
            machine.pythons->push_back({Version(version), bits, "/python" + version});
        }
        return *this;
    }

    Pc& tool(const char* name, const char* version) {
        machine.tools->push_back({name, Version(version)});
        return *this;
    }

    Plan plan(const Request& request = {}) const { return make_plan(request, machine, shipped_catalog()); }

    Machine machine;
};

inline Range loose(const char* text) {
    return Range::parse_loose(text).value();
}

inline Request with_requirements(const char* text) {
    ProjectReader reader;
    reader.project.file = "requirements.txt";
    EXPECT_TRUE(reader.read_requirements(text, "requirements.txt"));
    return {.project = reader.project};
}

/// "wheel 2.10.1 gpu python 3.10"
inline std::string gist(const Plan& plan) {
    return plan.route == Route::none ? "none"
                                     : join({std::string(route_name(plan.route)), plan.tensorflow->text(),
                                             plan.gpu ? "gpu" : "cpu", "python", plan.python->series().text()},
                                            " ");
}

inline bool any_says(const std::vector<Text>& texts, std::string_view part) {
    return std::any_of(texts.begin(), texts.end(), [&](const Text& text) { return contains(words(text), part); });
}

}  // namespace tensorup
