#include "catalog/data_files.h"

#include "catalog/rules.h"
#include "messages/catalog.h"

namespace tensorup {

Result<FileTable> overlay_files(const fs::path& folder) {
    constexpr size_t largest_data_file = 8U << 20U;
    FileTable files = embedded_files();
    // Rules may also come in files of the user's own.
    for (const auto& file : list_folder(folder / "rules")) {
        if (const auto name = "rules/" + to_utf8(file.filename()); is_rule_file(name)) {
            files.try_emplace(name);
        }
    }
    bool any = false;
    for (auto& [name, content] : files) {
        if (const auto file = folder / to_path(name); path_exists(file)) {
            auto text = read_text(file, largest_data_file);
            TRY(text);
            content = std::move(*text);
            any = true;
        }
    }
    if (!any) {
        return fail(Cause::bad_input, msg::catalog::no_files({.folder = to_utf8(folder)}));
    }
    return files;
}

}  // namespace tensorup
