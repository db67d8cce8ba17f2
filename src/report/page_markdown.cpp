#include "report/page_markdown.h"

#include <fmt/core.h>

#include "messages/page.h"
#include "report/text_report.h"

namespace tensorup {
namespace {

std::string fenced(const std::string& lines) {
    std::string fence = "```";
    while (contains(lines, fence)) {
        fence += fence.size() < 8 ? "`" : fence;
    }
    return fence + "text\n" + lines + fence + "\n";
}

}  // namespace

std::string page_markdown(const Page& page, const Messages& messages, std::string_view version) {
    const TextReport text(messages, false);
    auto markdown = "## " + text.line(page.title);
    for (const auto& section : page.sections) {
        const auto lines = text.section(section);
        const auto title = messages.render(section.title);
        if (!lines.empty()) {
            markdown += section.folded
                            ? fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n", title, fenced(lines))
                            : fmt::format("\n### {}\n\n{}", title, fenced(lines));
        }
    }
    return markdown + "\n" + text.line(msg::page::footer({.version = std::string(version)}));
}

}  // namespace tensorup
