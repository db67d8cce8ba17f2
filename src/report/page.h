#pragma once

#include "base/finding.h"
#include "messages/page.h"
#include "report/layout.h"

namespace tensorup {

struct Bar {
    Text label;
    double value = 0;
    Text figure;
    /// Bars with the same number have the same colour.
    size_t series = 0;
    /// The least and the most that was measured.
    std::optional<std::pair<double, double>> range;
};

struct Chart {
    Text title;
    std::vector<Bar> bars;
};

/// Its parts are shown in this order.
struct Section {
    Text title;
    Rows rows;
    Table table;
    std::vector<Text> lines;
    Findings findings;
    std::vector<Chart> charts;
    /// Shown only when it is opened.
    bool folded = false;

    bool is_empty() const {
        return rows.empty() && table.rows.empty() && lines.empty() && findings.empty() && charts.empty();
    }
};

/// A report to hand to someone else, before it is made anonymous and put into HTML or Markdown.
struct Page {
    Text title;
    std::vector<Section> sections;
};

inline Section findings_section(const Findings& findings) {
    return {.title = msg::page::findings(),
            .lines = findings.empty() ? std::vector{msg::page::no_findings()} : std::vector<Text>(),
            .findings = findings};
}

}  // namespace tensorup
