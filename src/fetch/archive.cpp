#include "fetch/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

namespace tensorup {

Result<std::string> archive_member(std::string_view bytes, const std::string& member) {
    constexpr la_int64_t largest_member = 512LL << 20;
    const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
    archive_read_support_filter_gzip(reader.get());
    archive_read_support_format_tar(reader.get());
    archive_read_support_format_zip_seekable(reader.get());
    const bool open = archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) == ARCHIVE_OK;
    for (archive_entry* entry = nullptr; open && archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK;) {
        const char* name = archive_entry_pathname(entry);
        const auto size = archive_entry_size(entry);
        if (name != nullptr && name == member && size > 0 && size <= largest_member) {
            std::string content(static_cast<size_t>(size), '\0');
            if (archive_read_data(reader.get(), content.data(), content.size()) == size) {
                return content;
            }
        }
    }
    return fail(cause::download_failed, say("fetch.no-member", {{"member", member}}));
}

}  // namespace tensorup
