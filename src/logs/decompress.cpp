#include "logs/decompress.h"

#include <archive.h>
#include <zlib.h>

#include <memory>
#include <utility>

namespace tensorup {
namespace {

/// libarchive drops the last 64 KB of a truncated file, and that is where the log of a killed build has its failure.
class Gunzip {
  public:
    Gunzip(Input input, std::string head) : input_(std::move(input)), compressed_(std::move(head)) {
        constexpr int gzip_window = 16 + MAX_WBITS;
        inflateInit2(&stream_, gzip_window);
        offer(compressed_.size());
    }
    Gunzip(const Gunzip&) = delete;
    Gunzip& operator=(const Gunzip&) = delete;
    ~Gunzip() { inflateEnd(&stream_); }

    Result<size_t> read(std::span<char> buffer, bool& cut_short) {
        stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream_.avail_out = static_cast<uInt>(buffer.size());
        while (stream_.avail_out > 0 && !done_) {
            if (stream_.avail_in == 0) {
                const auto count = input_(compressed_);
                TRY(count);
                offer(*count);
            }
            const int status = inflate(&stream_, Z_NO_FLUSH);
            if (status == Z_STREAM_END) {
                // `gzip >>` appends another member.
                inflateReset(&stream_);
                any_whole_ = true;
            } else if (status != Z_OK) {
                done_ = true;
                // Padding after the last member is no damage.
                cut_short = !any_whole_ || stream_.total_out > 0;
            }
        }
        return buffer.size() - stream_.avail_out;
    }

  private:
    void offer(size_t size) {
        stream_.next_in = reinterpret_cast<Bytef*>(compressed_.data());
        stream_.avail_in = static_cast<uInt>(size);
    }

    Input input_;
    std::string compressed_;
    z_stream stream_{};
    bool any_whole_ = false;
    bool done_ = false;
};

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
    if (head.starts_with("\x1F\x8B")) {
        input = [gunzip = std::make_shared<Gunzip>(input, std::exchange(head, {})),
                 &cut_short](std::span<char> buffer) { return gunzip->read(buffer, cut_short); };
        return;
    }
    const auto open = [&](const Input& rest) {
        auto self = std::make_shared<Decompressor>(Decompressor{rest, head});
        auto* reader = self->reader.get();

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
