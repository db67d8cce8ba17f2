#include "base/decode.h"
#include "report/text_report.h"

namespace tensorup {
namespace {

std::string padding(std::string_view text, size_t width) {
    std::string spaces(width - std::min(width, column_width(text)), ' ');
    return spaces;
}

}  // namespace

std::string TextReport::row(const Text& label, const std::vector<Text>& values, size_t width) const {
    std::string text;
    for (const auto& value : values) {
        const auto start = text.empty() ? messages_.render(label) : "";
        text += line(value, start + padding(start, width));
    }
    return text;
}

std::string TextReport::rows(const Rows& rows, size_t width) const {
    for (const auto& one : rows) {
        width = std::max(width, one.values.empty() ? 0 : column_width(messages_.render(one.label)) + 1);
    }
    std::string text;
    for (const auto& [label, values] : rows) {
        text += row(label, values, width);
    }
    return text;
}

std::string TextReport::table(const Table& table) const {
    auto all = table.rows;
    if (!table.head.empty()) {
        all.insert(all.begin(), table.head);
    }
    std::map<size_t, size_t> widths;
    for (const auto& cells : all) {
        for (size_t i = 0; i < cells.size(); ++i) {
            widths[i] = std::max(widths[i], column_width(messages_.render(cells[i])));
        }
    }
    std::string text;
    for (const auto& cells : all) {
        Strings padded;
        for (size_t i = 0; i < cells.size(); ++i) {
            auto cell = messages_.render(cells[i]);
            const bool right = has(table.right_aligned, i);
            cell.insert(right ? 0 : cell.size(), right || i + 1 < cells.size() ? padding(cell, widths[i]) : "");
            padded.push_back(cell);
        }
        text += line(join(padded, "  "));
    }
    return text;
}

std::string TextReport::section(const Section& section) const {
    auto text = rows(section.rows) + table(section.table);
    for (const auto& one : section.lines) {
        text += line(one);
    }
    return text + findings(section.findings);
}

}  // namespace tensorup
