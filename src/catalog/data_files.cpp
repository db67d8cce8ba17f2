#include "catalog/data_files.h"

namespace tensorup {

Result<FileTable> overlay_files(const fs::path& folder) {
    constexpr size_t largest_data_file = 8U << 20U;
    FileTable files = embedded_files();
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
        return fail(cause::bad_input, say("catalog.no-files", {{"folder", to_utf8(folder)}}));
    }
    return files;
}

}  // namespace tensorup
