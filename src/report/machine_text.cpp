#include <fmt/core.h>

#include "report/text_report.h"

namespace tensorup {
namespace {

Text unknown() {
    return say("report.unknown");
}

template <class T>
Text or_unknown(const std::optional<T>& value) {
    return value ? Text(*value) : unknown();
}

Text gigabytes(const std::optional<long long>& megabytes) {
    return megabytes ? Text(fmt::format("{:.1f} GB", static_cast<double>(*megabytes) / 1024)) : unknown();
}

template <class T, class Describe>
std::vector<Text> listed(const std::optional<std::vector<T>>& items, Describe describe) {
    if (!items || items->empty()) {
        return {items ? say("report.none") : unknown()};
    }
    std::vector<Text> lines;
    std::transform(items->begin(), items->end(), std::back_inserter(lines), describe);
    return lines;
}

Text gpu_line(const Gpu& gpu) {
    const auto words = say("report.gpu", {{"name", gpu.name}, {"capability", or_unknown(gpu.capability)}});
    return gpu.memory_mb ? say("report.and", {{"first", words}, {"second", gigabytes(gpu.memory_mb)}}) : words;
}

Text python_line(const Python& python) {
    const auto bits = python.bits ? std::to_string(*python.bits) + "-bit" : "";
    return fmt::format("{:<8} {:<6} {}{}", python.version ? python.version->text() : "?", bits, python.path,
                       python.variant.empty() ? "" : " (" + python.variant + ")");
}

Text tool_line(const Tool& tool) {
    return fmt::format("{:<15} {}", tool.name + " " + (tool.version ? tool.version->text() : "?"), tool.path);
}

Text on_or_off(const std::optional<bool>& flag) {
    return !flag ? unknown() : (*flag ? say("report.on") : say("report.off"));
}

Text fact_words(const Fact<Version>& fact) {
    return fact.is_absent() ? say("report.none") : or_unknown(fact.value);
}

std::vector<Text> windows_lines(const WindowsFacts& windows) {
    if (windows == WindowsFacts()) {
        return {};
    }
    const auto& wsl2 = windows.wsl2;
    return {say("report.vc-runtime", {{"version", fact_words(windows.vc_runtime)}}),
            say("report.rights", {{"paths", on_or_off(windows.long_paths)}, {"links", on_or_off(windows.symlinks)}}),
            say("report.wsl2",
                {{"names", !wsl2 ? unknown() : (wsl2->empty() ? say("report.none") : Text(join(*wsl2, ", ")))}})};
}

}  // namespace

std::string TextReport::row(const Text& label, const std::vector<Text>& values) const {
    std::string text;
    for (const auto& value : values) {
        text += line(value, fmt::format("{:<8}", text.empty() ? messages_.render(label) : ""));
    }
    return text;
}

std::string TextReport::machine(const Machine& machine) const {
    auto system = join({machine.os_kind, machine.os_version, machine.arch}, " ");
    system += machine.glibc.value ? ", glibc " + machine.glibc.value->text() : "";
    system += machine.wsl == true ? ", WSL" : "";
    const auto& features = machine.cpu_features;
    return row(say("report.system"), {system}) +
           row(say("report.cpu"),
               {say("report.threads", {{"name", machine.cpu_name}, {"threads", or_unknown(machine.threads)}}),
                features ? Text(join(*features, " ")) : unknown()}) +
           row(say("report.memory"), {gigabytes(machine.memory_mb)}) +
           row(say("report.disk"), {say("report.free", {{"size", gigabytes(machine.disk_free_mb)}})}) +
           row(say("report.gpus"), listed(machine.gpus, gpu_line)) +
           row(say("report.driver"), {fact_words(machine.driver)}) +
           row(say("report.windows"), windows_lines(machine.windows)) +
           row(say("report.pythons"), listed(machine.pythons, python_line)) +
           row(say("report.tools"), listed(machine.tools, tool_line));
}

}  // namespace tensorup
