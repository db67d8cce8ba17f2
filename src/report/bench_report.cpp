#include "report/bench_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "messages/bench.h"
#include "messages/page.h"
#include "report/machine_rows.h"

namespace tensorup {
namespace {

using Verdict = Speedup::Verdict;
using Group = std::vector<Series>;

/// Three digits are all that a timing has.
std::string figure(double value) {
    return fmt::format("{:.{}f}", value, value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2));
}

double gigaflops(const Series& series, double milliseconds) {
    return series.flop / milliseconds / 1e6;
}

Text speedup_words(const Series::Comparison& comparison) {
    const auto& [ratio, interval] = comparison.speedup;
    const Text baseline = contestant_letter(comparison.baseline);
    if (!interval) {
        return msg::bench::one_round({.baseline = baseline, .ratio = figure(ratio)});
    }
    const auto high = interval->second < 1000 ? figure(interval->second) : ">1000";
    const auto words =
        msg::bench::ratio({.baseline = baseline, .high = high, .low = figure(interval->first), .ratio = figure(ratio)});
    const std::map<Verdict, Text> verdicts = {{Verdict::unknown, msg::bench::unsure({.ratio = words})},
                                              {Verdict::same, msg::bench::same({.ratio = words})},
                                              {Verdict::faster, msg::bench::faster({.ratio = words})},
                                              {Verdict::slower, msg::bench::slower({.ratio = words})}};
    return verdicts.at(comparison.speedup.verdict());
}

Rows contestant_rows(const Bench& bench) {
    Rows rows;
    for (const auto& one : bench.targets) {
        Row row{contestant_letter(rows.size()), {to_utf8(one.environment.root)}};
        if (!one.runtime.empty()) {
            row.values.push_back(msg::bench::runtime({.python = one.python,
                                                      .runtime = std::string(trim(one.runtime + " " + one.version)),
                                                      .seconds = figure(median(one.import_times) / 1000)}));
        }
        std::map<std::pair<std::string, std::string>, Strings> lacking;
        for (const auto& what : one.unsupported) {
            lacking[{what.precision, what.device}].push_back(what.workload);
        }
        for (const auto& [where, workloads] : lacking) {
            row.values.push_back(msg::bench::unsupported(
                {.device = where.second, .precision = where.first, .workloads = join(workloads, ", ")}));
        }
        rows.push_back(row);
    }
    return rows;
}

/// By device and precision.
std::vector<Group> groups_of(const Bench& bench) {
    std::vector<Group> groups;
    for (const auto& series : bench.results) {
        const auto* last = groups.empty() ? nullptr : &groups.back().back().what;
        if (last == nullptr || last->device != series.what.device || last->precision != series.what.precision) {
            groups.emplace_back();
        }
        groups.back().push_back(series);
    }
    return groups;
}

Text group_title(const Group& group) {
    return group[0].what.device + ", " + group[0].what.precision;
}

Table group_table(const Group& group, bool several) {
    const bool watched = std::any_of(group.begin(), group.end(),
                                     [](const Series& series) { return series.gpu_load || series.gpu_memory_mb; });
    Table table{{msg::bench::workload(), msg::bench::median(), "GFLOP/s", msg::bench::first_run()}, {}, {1, 2, 3}};
    if (watched) {
        append(table.head, {msg::bench::gpu_load(), msg::bench::gpu_memory()});
        append(table.right_aligned, {4, 5});
    }
    const auto with_unit = [](const std::optional<long long>& value, const char* unit) {
        return Text(value ? std::to_string(*value) + unit : "?");
    };
    for (const auto& series : group) {
        const double time = median(series.times);
        std::vector<Text> cells = {(several ? contestant_letter(series.environment) + " " : "") + series.what.workload,
                                   figure(time) + " ms", figure(gigaflops(series, time)),
                                   figure(median(series.first_times)) + " ms"};
        if (watched) {
            append(cells, {with_unit(series.gpu_load, "%"), with_unit(series.gpu_memory_mb, " MB")});
        }
        if (series.comparison) {
            cells.push_back(speedup_words(*series.comparison));
        }
        table.rows.push_back(cells);
    }
    return table;
}

Chart group_chart(const Group& group, bool several) {
    Chart chart{msg::bench::chart()};
    for (const auto& series : group) {
        const auto [least, most] = std::minmax_element(series.times.begin(), series.times.end());
        const double speed = gigaflops(series, median(series.times));
        chart.bars.push_back({(several ? contestant_letter(series.environment) + " " : "") + series.what.workload,
                              speed, figure(speed), series.environment,
                              std::pair(gigaflops(series, *most), gigaflops(series, *least))});
    }
    return chart;
}

std::vector<Text> method_lines(const Bench& bench) {
    if (bench.results.empty()) {
        return {};
    }
    std::vector lines = {msg::bench::rounds({.count = bench.rounds})};
    const auto any = [&](auto test) {
        return std::any_of(bench.results.begin(), bench.results.end(),
                           [&](const Series& series) { return series.comparison && test(*series.comparison); });
    };
    using Comparison = Series::Comparison;
    if (!any([](const Comparison&) { return true; })) {
        return lines;
    }
    lines.push_back(bench.rounds > 1 ? msg::bench::intervals() : msg::bench::no_intervals());
    if (any([](const Comparison& c) {
            const auto verdict = c.speedup.verdict();
            return c.speedup.interval && verdict != Verdict::faster && verdict != Verdict::slower &&
                   c.speedup.interval->second > 2 * c.speedup.interval->first;
        })) {
        lines.push_back(msg::bench::wide({.count = std::max(bench.rounds * 3, 10)}));
    }
    if (!any([](const Comparison& c) { return !c.outputs_agree; })) {
        lines.push_back(msg::bench::agree());
    }
    return lines;
}

Json comparison_json(const Series::Comparison& comparison) {
    const std::map<Verdict, std::string> verdicts = {{Verdict::unknown, "unknown"},
                                                     {Verdict::same, "no measurable difference"},
                                                     {Verdict::faster, "faster"},
                                                     {Verdict::slower, "slower"}};
    const auto& interval = comparison.speedup.interval;
    return {{"baseline_index", comparison.baseline},
            {"speedup", comparison.speedup.ratio},
            {"interval", interval ? Json::array({interval->first, interval->second}) : Json()},
            {"verdict", verdicts.at(comparison.speedup.verdict())},
            {"outputs_agree", comparison.outputs_agree}};
}

Json case_json(const BenchCase& what) {
    return {{"workload", what.workload}, {"device", what.device}, {"precision", what.precision}};
}

}  // namespace

std::string bench_text(const Bench& bench, const TextReport& text) {
    auto lines = text.rows(contestant_rows(bench), 3);
    for (const auto& group : groups_of(bench)) {
        auto table = group_table(group, bench.targets.size() > 1);
        table.head[0] = group_title(group);
        lines += "\n" + text.table(table);
    }
    return lines + "\n" + text.section({.lines = method_lines(bench), .findings = bench.findings});
}

Page bench_page(const Bench& bench, const Machine& machine) {
    const bool several = bench.targets.size() > 1;
    Page page{"tensorup bench", {{msg::bench::environments(), contestant_rows(bench), {}, method_lines(bench)}}};
    for (const auto& group : groups_of(bench)) {
        page.sections.push_back({.title = group_title(group),
                                 .table = group_table(group, several),
                                 .charts = {group_chart(group, several)}});
    }
    append(page.sections, {findings_section(bench.findings), {msg::page::machine(), machine_rows(machine)}});
    return page;
}

std::string bench_json(const Bench& bench, const Findings& findings, const JsonReport& json) {
    Json body = {{"rounds", bench.rounds}, {"environments", Json::array()}, {"results", Json::array()}};
    for (const auto& one : bench.targets) {
        const bool ran = !one.runtime.empty();
        auto unsupported = Json::array();
        std::transform(one.unsupported.begin(), one.unsupported.end(), std::back_inserter(unsupported), case_json);
        body["environments"].push_back({{"env", to_utf8(one.environment.root)},
                                        {"runtime", ran ? Json(one.runtime) : Json()},
                                        {"version", ran ? Json(one.version) : Json()},
                                        {"python", ran ? Json(one.python) : Json()},
                                        {"import_ms", ran ? Json(median(one.import_times)) : Json()},
                                        {"unsupported", unsupported}});
    }
    for (const auto& series : bench.results) {
        auto result = case_json(series.what);
        result.update({{"env", to_utf8(bench.targets[series.environment].environment.root)},
                       {"env_index", series.environment},
                       {"median_ms", median(series.times)},
                       {"first_run_ms", median(series.first_times)},
                       {"rounds_ms", series.times},
                       {"gflops", gigaflops(series, median(series.times))},
                       {"gpu_load", series.gpu_load ? Json(*series.gpu_load) : Json()},
                       {"gpu_memory_mb", series.gpu_memory_mb ? Json(*series.gpu_memory_mb) : Json()},
                       {"comparison", series.comparison ? comparison_json(*series.comparison) : Json()}});
        body["results"].push_back(result);
    }
    return json.of(body, findings);
}

}  // namespace tensorup
