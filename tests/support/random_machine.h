#pragma once

#include "machine/machine.h"
#include "support/property.h"
#include "support/support.h"

// These draw from RapidCheck, so they work only inside a property.

namespace tensorup {

/// Evenly, whatever size RapidCheck has reached.
inline std::string one_of(const Strings& choices) {
    return *rc::gen::elementOf(choices);
}

inline bool one_in(int chances) {
    return *rc::gen::resize(100, rc::gen::inRange(0, chances)) == 0;
}

/// A machine that could exist, with now and then something unknown.
inline Machine random_machine() {
    Machine machine{.os_kind = one_of({"linux", "windows"}), .arch = "x86_64", .wsl = false};
    machine.glibc.known = true;
    if (machine.os_kind == "linux") {
        machine.glibc.value = Version(one_of({"2.12", "2.17", "2.27", "2.31", "2.39", "2.39"}));
    }
    if (machine.os_kind == "windows" && !one_in(5)) {
        machine.windows = {
            {true, Version::parse(one_of({"", "14.0.24215", "14.29.30139", "14.44.35211", "14.44.35211"}))},
            one_in(2),
            one_in(2),
            split(one_of({"", "Ubuntu"}), " "),
            split(one_of({"", "C:\\New Folder"}), ";")};
    }
    const std::string sse = "sse2 pni ssse3 sse4_1 sse4_2 popcnt";
    machine.cpu_features =
        split(one_of({"sse2 pni ssse3", sse, sse + " avx", sse + " avx avx2 fma", sse + " avx avx2 fma"}), " ");
    machine.driver.known = !one_in(12);
    if (machine.driver.known && !one_in(6)) {
        machine.driver.value =
            Version(one_of({"390.157", "411.31", "418.96", "452.39", "470.256.02", "528.33", "560.94", "580.95.05"}));
    }
    machine.gpus.emplace();
    for (int i = 0; i < 2 && !one_in(i == 0 ? 5 : 2); ++i) {
        const auto capability =
            one_of({"2.1", "3.0", "3.5", "3.7", "5.0", "5.2", "6.1", "7.0", "7.5", "8.0", "8.6", "8.9", "9.0", "12.0"});
        machine.gpus->push_back({"card " + capability, Version(capability)});
    }
    machine.pythons.emplace();
    while (!one_in(3)) {
        const auto version = one_of({"2.7.18", "3.5.4", "3.6.9", "3.7.0", "3.8.10", "3.9.2", "3.10.12", "3.11.2",
                                     "3.12.3", "3.13.1", "3.14.2"});
        const long long bits = one_in(6) ? 32 : 64;
        machine.pythons->push_back({Version(version), bits, "/python-" + version + "-" + std::to_string(bits)});
    }
    machine.tools.emplace();
    while (!one_in(5)) {
        const auto tool = split(one_of({"gcc 7.5.0", "gcc 9.4.0", "gcc 13.2.0", "clang 18.1.3", "msvc 19.00",
                                        "msvc 19.16", "msvc 19.29", "msvc 19.44", "bazel 0.21.0", "bazel 6.5.0",
                                        "cuda 9.0.176", "cuda 10.0.130", "cuda 11.2.2", "cudnn 7.4.2", "cudnn 8.1.0"}),
                                " ");
        machine.tools->push_back({tool[0], Version(tool[1])});
    }
    return machine;
}

}  // namespace tensorup
