#include "compat/check.h"

namespace tensorup {
namespace {

std::optional<LibstdcxxTooOld> check_libstdcxx(const Requirements& needs, const Machine& machine) {
    for (const auto& [family, need, have] :
         {std::tuple("GLIBCXX_", needs.glibcxx, machine.glibcxx), {"CXXABI_", needs.cxxabi, machine.cxxabi}}) {
        if (need && have && *have < *need) {
            return LibstdcxxTooOld{family + need->text(), family + have->text()};
        }
    }
    return std::nullopt;
}

std::optional<PythonMissing> check_installed_pythons(const PythonRequirements& need,
                                                     const std::vector<Python>& pythons) {
    PythonMissing missing{need};
    for (auto python : pythons) {
        if (!check_python(need, python)) {
            return std::nullopt;
        }
        python.bits = 64;
        missing.only_32_bit = missing.only_32_bit || !check_python(need, python);
        if (python.version && !has(missing.have, python.version->series())) {
            missing.have.push_back(python.version->series());
        }
    }
    return missing;
}

}  // namespace

Violations check(const Requirements& needs, const Machine& machine, const Catalog& catalog) {
    Violations found;
    if (needs.platform) {
        append(found, check_platform(*needs.platform, machine));
    }
    if (!found.empty()) {
        return found;  // The rest would only follow from that.
    }
    append(found, check_cpu(needs.cpu_features, machine));
    append(found, check_glibc(needs.glibc, machine));
    if (needs.vc_runtime) {
        append(found, check_vc_runtime(*needs.vc_runtime, needs.vc_runtime_of_python, machine));
    }
    if (needs.links_driver && machine.driver.is_absent()) {
        found.emplace_back(DriverLibraryMissing());
    }
    append(found, check_libstdcxx(needs, machine));
    if (needs.gpu) {
        append(found, check_gpus(*needs.gpu, machine, catalog));
    }
    if (needs.python && machine.pythons) {
        append(found, check_installed_pythons(*needs.python, *machine.pythons));
    }
    return found;
}

std::optional<WrongPlatform> check_platform(const Platform& need, const Machine& machine) {
    if ((machine.os_kind.empty() || machine.os_kind == os_name(need.os)) &&
        (machine.arch.empty() || machine.arch == need.arch)) {
        return std::nullopt;
    }
    return WrongPlatform{need, std::string(trim(machine.os_kind + " " + machine.arch))};
}

std::optional<CpuLacks> check_cpu(const Strings& features, const Machine& machine) {
    auto lacking = features;
    std::erase_if(lacking, [&](const std::string& feature) { return cpu_has(machine, feature); });
    if (!machine.cpu_features || lacking.empty()) {
        return std::nullopt;
    }
    return CpuLacks{lacking};
}

std::optional<Violation> check_glibc(const std::optional<Version>& need, const Machine& machine) {
    if (need && machine.glibc.is_absent()) {
        return GlibcMissing();
    }
    if (need && machine.glibc.value && *machine.glibc.value < *need) {
        return GlibcTooOld{*need, *machine.glibc.value};
    }
    return std::nullopt;
}

std::optional<Violation> check_vc_runtime(const Version& need, const std::optional<Version>& beside_python,
                                          const Machine& machine) {
    const auto& have = beside_python ? beside_python : machine.windows.vc_runtime.value;
    if (have && *have < need) {
        return VcRuntimeTooOld{need, *have, beside_python.has_value()};
    }
    if (!have && machine.windows.vc_runtime.known) {
        return VcRuntimeMissing();
    }
    return std::nullopt;
}

std::optional<PythonMismatch> check_python(const PythonRequirements& need, const Python& python) {
    if (need.needs_64_bit && python.bits.value_or(64) != 64) {
        return PythonMismatch::bits;
    }
    if (need.needs_ordinary_cpython && !python.variant.empty()) {
        return PythonMismatch::variant;
    }
    if (python.version && (!need.versions.contains(*python.version) ||
                           (!need.series.empty() && !has(need.series, python.version->series())))) {
        return PythonMismatch::version;
    }
    return std::nullopt;
}

bool cudnn_fits(const Version& need, const Version& have, const Version& tensorflow, const Catalog& catalog) {
    return have >= need && have.starts_with(need.first(tensorflow < catalog.since.accepts_later_cudnn ? 2 : 1));
}

bool cpu_has(const Machine& machine, const std::string& feature) {
    // A machine file may list only the higher features, and each of these implies all before it.
    const Strings ladder = {"sse2", "pni", "ssse3", "sse4_1", "popcnt", "sse4_2", "avx", "avx2", "avx512f"};
    const auto listed = [&](const std::string& name) {
        return machine.cpu_features && has(*machine.cpu_features, name);
    };
    // AMD had POPCNT before SSSE3, so it is implied but implies nothing.
    const auto implies = [&](const std::string& name) { return name != "popcnt" && listed(name); };
    return feature == "sse2" || listed(feature) ||
           std::any_of(std::find(ladder.begin(), ladder.end(), feature), ladder.end(), implies);
}

}  // namespace tensorup
