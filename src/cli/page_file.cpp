#include "cli/page_file.h"

#include "cli/output_file.h"
#include "messages/export_.h"
#include "messages/help.h"
#include "messages/page.h"
#include "report/page_html.h"
#include "report/privacy.h"

namespace tensorup {

void declare_html(Options& options, Arguments& arguments) {
    options.text("--html", arguments.html, "FILE", msg::help::html());
}

Result<> check_html(const Arguments& arguments) {
    if (arguments.html.empty()) {
        return {};
    }
    const auto file = absolute_path(to_path(arguments.html));
    TRY(check_output_file(to_path(arguments.html)));
    auto folder = file.parent_path();
    while (!path_exists(folder) && folder.has_relative_path()) {
        folder = folder.parent_path();
    }
    if (!ScratchFolder::make(folder)) {
        return fail(Cause::bad_input, msg::page::cannot_write({.file = arguments.html, .folder = to_utf8(folder)}));
    }
    return {};
}

std::string write_html(const Arguments& arguments, const std::function<Page()>& page, const Console& console,
                       Findings& findings) {
    if (arguments.html.empty()) {
        return "";
    }
    const auto html = page_html(anonymous(page(), own_identity()), console.messages, TENSORUP_VERSION);
    if (const auto written = write_output_file(to_path(arguments.html), html, CommentStyle::html); !written) {
        findings.push_back(written.error());
        sort_by_severity(findings);
        return console.text.findings({written.error()});
    }
    return console.text.line(msg::export_::written({.file = arguments.html}));
}

}  // namespace tensorup
