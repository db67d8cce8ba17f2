#pragma once

#include <cstdint>
#include <memory>

#include "base/result.h"

// A zip file in memory, such as a wheel. Members are read independently, from any thread. `name` is only for messages,
// and every failure is bad-input.

namespace tensorup {

struct ZipMember {
    /// With forward slashes.
    std::string path;
    uint64_t size = 0;

    uint64_t packed_size = 0;
    uint64_t header_offset = 0;
    uint32_t checksum = 0;
    uint16_t method = 0;
    bool encrypted = false;
};

/// Bytes, and whatever must live as long as they are used.
struct Content {
    std::string_view bytes;
    std::shared_ptr<const void> owner;
};

/// By the first bytes alone.
bool is_zip(std::string_view bytes);

/// The files, without the folders. Refuses an archive that claims to hold far more than real ones of its size do.
Result<std::vector<ZipMember>> zip_members(std::string_view zip, const std::string& name);

/// The whole member, with its checksum checked. Takes `member.size` bytes of memory, and refuses over 4 GB.
Result<Content> zip_content(std::string_view zip, const ZipMember& member, const std::string& name);

/// Its first bytes, up to `size`.
Result<std::string> zip_start(std::string_view zip, const ZipMember& member, size_t size, const std::string& name);

}  // namespace tensorup
