#include "cli/output_file.h"

#include "base/strings.h"
#include "messages/export_.h"
#include "os/sha256.h"

namespace tensorup {
namespace {

std::string checksum_line(const std::string& content, CommentStyle style) {
    // git may change the line ends.
    const auto words = "tensorup checksum: " + sha256(replace_all(content, "\r", "")).substr(0, 16);
    return style == CommentStyle::html ? "<!-- " + words + " -->\n" : "# " + words + "\n";
}

}  // namespace

Result<> check_output_file(const fs::path& file) {
    if (!path_exists(file)) {
        return {};
    }
    const auto bytes = is_file(file) ? read_bytes(file, 64U << 20U).value_or("too long") : "not a file";
    const auto text = replace_all(bytes, "\r", "");
    const auto content = text.substr(0, text.rfind('\n', text.size() - 2) + 1);
    if (text.empty() || text == content + checksum_line(content, CommentStyle::hash) ||
        text == content + checksum_line(content, CommentStyle::html)) {
        return {};
    }
    return fail(Cause::bad_input, msg::export_::exists({.file = to_utf8(file)}));
}

Result<> write_output_file(const fs::path& file, const std::string& content, CommentStyle style) {
    TRY(check_output_file(file));
    return write_file(file, content + checksum_line(content, style));
}

}  // namespace tensorup
