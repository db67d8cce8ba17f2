#include "binary/zip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <cstdlib>

#include "base/strings.h"
#include "binary/bytes.h"
#include "messages/binary.h"

namespace tensorup {
namespace {

constexpr uint16_t zip_stored = 0;
constexpr uint16_t zip_deflated = 8;
/// In a 32-bit field this says that the value is in a ZIP64 record. zlib counts in 32 bits too.
constexpr uint64_t zip_overflow = 0xFFFFFFFF;

void expect_signature(const Bytes& record, uint32_t signature, const char* part) {
    if (record.at<uint32_t>(0) != signature) {
        throw Malformed{msg::binary::no_signature({.part = part})};
    }
}

/// The record that says where the directory is ends the file, but for a comment of up to 64 KB.
Bytes zip_directory(const Bytes& zip) {
    constexpr uint64_t record_size = 22;
    constexpr uint64_t locator_size = 20;
    const auto tail = zip.size() - std::min(zip.size(), record_size + 0xFFFF);
    for (auto end = zip.size(); end >= tail + record_size; --end) {
        const auto at = end - record_size;
        if (zip.at<uint32_t>(at) != 0x06054b50 || zip.at<uint16_t>(at + 20) > zip.size() - end) {
            continue;
        }
        if (at < locator_size || zip.at<uint32_t>(at - locator_size) != 0x07064b50) {
            return zip.part(zip.at<uint32_t>(at + 16), zip.at<uint32_t>(at + 12), "directory");
        }
        const auto wide = zip.from(zip.at<uint64_t>(at - locator_size + 8), "directory");
        expect_signature(wide, 0x06064b50, "directory");
        return zip.part(wide.at<uint64_t>(48), wide.at<uint64_t>(40), "directory");
    }
    throw Malformed{msg::binary::no_zip_directory()};
}

void widen_member(Bytes extra, ZipMember& member) {
    for (; extra.size() >= 4; extra = extra.from(4 + uint64_t{extra.at<uint16_t>(2)}, "directory")) {
        uint64_t at = 4;
        for (auto* field : {&member.size, &member.packed_size, &member.header_offset}) {
            if (extra.at<uint16_t>(0) == 1 && *field == zip_overflow) {
                *field = extra.at<uint64_t>(at);
                at += 8;
            }
        }
    }
}

Bytes packed_bytes(const Bytes& zip, const ZipMember& member) {
    if (member.encrypted || (member.method != zip_stored && member.method != zip_deflated)) {
        throw Malformed{msg::binary::other_packing()};
    }
    const auto header = zip.from(member.header_offset, "header");
    expect_signature(header, 0x04034b50, "header");
    limit_count(std::max(member.size, member.packed_size), zip_overflow, "bytes");
    // Deflate cannot shrink anything further than this.
    if (member.method == zip_stored ? member.size != member.packed_size : member.size / 1032 > member.packed_size) {
        throw Malformed{msg::binary::wrong_content()};
    }
    return header.part(uint64_t{30} + header.at<uint16_t>(26) + header.at<uint16_t>(28), member.packed_size, "data");
}

/// Fills `size` bytes at `into`, and gives their checksum.
uint32_t inflate_into(const Bytes& packed, char* into, uint64_t size) {
    z_stream stream{};
    stream.next_in = reinterpret_cast<const Bytef*>(packed.view().data());
    stream.avail_in = static_cast<uInt>(packed.size());
    stream.next_out = reinterpret_cast<Bytef*>(into);
    uLong checksum = 0;
    uint64_t left = size;
    // In pieces, so that each is summed while it is still in the processor's cache.
    for (int status = inflateInit2(&stream, -MAX_WBITS); status == Z_OK && left > 0;) {
        const auto* piece = stream.next_out;
        stream.avail_out = static_cast<uInt>(std::min<uint64_t>(left, 1U << 19U));
        status = inflate(&stream, Z_NO_FLUSH);
        checksum = crc32(checksum, piece, static_cast<uInt>(stream.next_out - piece));
        left -= stream.next_out - piece;
    }
    inflateEnd(&stream);
    if (left > 0) {
        throw Malformed{msg::binary::wrong_content()};
    }
    return static_cast<uint32_t>(checksum);
}

}  // namespace

bool is_zip(std::string_view bytes) {
    return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

Result<std::vector<ZipMember>> zip_members(std::string_view zip, const std::string& name) {
    return reading(name, [&] {
        // Real wheels unpack to under ten times their size.
        const uint64_t most_bytes = (uint64_t{64} << 20U) + uint64_t{100} * zip.size();
        uint64_t bytes = 0;
        std::vector<ZipMember> members;
        for (auto entry = zip_directory(Bytes(zip)); entry.size() > 0;) {
            expect_signature(entry, 0x02014b50, "directory");
            const auto path = entry.part(46, entry.at<uint16_t>(28), "directory");
            const auto extra = entry.part(46 + path.size(), entry.at<uint16_t>(30), "directory");
            ZipMember member{.path = replace_all(path.view(), "\\", "/"),
                             .size = entry.at<uint32_t>(24),
                             .packed_size = entry.at<uint32_t>(20),
                             .header_offset = entry.at<uint32_t>(42),
                             .checksum = entry.at<uint32_t>(16),
                             .method = entry.at<uint16_t>(10),
                             .encrypted = (entry.at<uint16_t>(8) & 1U) != 0};
            widen_member(extra, member);
            bytes += std::min(std::max(member.size, member.packed_size), most_bytes + 1);
            limit_count(bytes, most_bytes, "bytes of content");
            if (!member.path.ends_with('/')) {
                members.push_back(std::move(member));
                limit_count(members.size(), 1'000'000, "members");
            }
            entry = entry.from(46 + path.size() + extra.size() + entry.at<uint16_t>(32), "directory");
        }
        return members;
    });
}

Result<Content> zip_content(std::string_view zip, const ZipMember& member, const std::string& name) {
    const auto packed = reading(name, [&] { return packed_bytes(Bytes(zip), member); });
    TRY(packed);
    // Not cleared, so that memory is taken only as far as the data really goes.
    const std::shared_ptr<void> memory(member.method == zip_stored ? nullptr : std::malloc(member.size + 1), std::free);
    if (member.method != zip_stored && !memory) {
        return fail(Cause::bad_input, msg::binary::no_memory({.file = name, .megabytes = member.size >> 20U}));
    }
    return reading(name, [&] {
        auto* start = static_cast<char*>(memory.get());
        const auto bytes = memory ? std::string_view(start, member.size) : packed->view();
        const auto checksum = memory ? inflate_into(*packed, start, member.size)
                                     : crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
        if (checksum != member.checksum) {
            throw Malformed{msg::binary::wrong_content()};
        }
        return Content{bytes, memory};
    });
}

Result<std::string> zip_start(std::string_view zip, const ZipMember& member, size_t size, const std::string& name) {
    return reading(name, [&] {
        const auto packed = packed_bytes(Bytes(zip), member);
        if (member.method == zip_stored) {
            return std::string(packed.view().substr(0, size));
        }
        std::string start(std::min<uint64_t>(size, member.size), '\0');
        inflate_into(packed, start.data(), start.size());
        return start;
    });
}

}  // namespace tensorup
