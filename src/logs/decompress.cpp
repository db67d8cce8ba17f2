#include "logs/decompress.h"

#include <archive.h>

#include <memory>
#include <utility>

namespace tensorup {
namespace {

struct Decompressor {
    Input input;
    std::string buffer;
    bool has_given_head = false;
    std::unique_ptr<archive, decltype(&archive_read_free)> reader{archive_read_new(), archive_read_free};
    std::string_view pending;
};

la_ssize_t read_compressed(archive* /*reader*/, void* data, const void** bytes) {
    auto& self = *static_cast<Decompressor*>(data);
    *bytes = self.buffer.data();
    if (!std::exchange(self.has_given_head, true)) {
        return std::ssize(self.buffer);
    }
    const auto count = self.input ? self.input(self.buffer) : 0;
    return count ? static_cast<la_ssize_t>(*count) : ARCHIVE_FATAL;
}

}  // namespace

void decompress_if_needed(Input& input, std::string& head, bool& cut_short) {
    const auto open = [&](const Input& rest) {
        auto self = std::make_shared<Decompressor>(Decompressor{rest, head});
        auto* reader = self->reader.get();
        archive_read_support_filter_gzip(reader);
        archive_read_support_filter_xz(reader);
        archive_read_support_filter_zstd(reader);
        archive_read_support_filter_bzip2(reader);
        archive_read_support_format_raw(reader);
        archive_entry* entry = nullptr;
        const bool is_open = archive_read_open(reader, self.get(), nullptr, read_compressed, nullptr) == ARCHIVE_OK &&
                             archive_read_next_header(reader, &entry) == ARCHIVE_OK;
        return std::pair(self, is_open);
    };
    // Plain text is read directly, which spares a copy of every byte.
    if (const auto [trial, is_open] = open(nullptr);
        head.empty() || (is_open && archive_filter_count(trial->reader.get()) == 1)) {
        return;
    }
    const auto [decompressor, is_open] = open(input);
    head.clear();
    cut_short = !is_open;
    input = [self = decompressor, &cut_short](std::span<char> buffer) -> Result<size_t> {
        if (self->pending.empty() && !cut_short) {
            const void* bytes = nullptr;
            size_t size = 0;
            la_int64_t offset = 0;
            cut_short = archive_read_data_block(self->reader.get(), &bytes, &size, &offset) < ARCHIVE_OK;
            self->pending = {static_cast<const char*>(bytes), cut_short ? 0 : size};
        }
        const auto count = self->pending.copy(buffer.data(), buffer.size());
        self->pending.remove_prefix(count);
        return count;
    };
}

}  // namespace tensorup
