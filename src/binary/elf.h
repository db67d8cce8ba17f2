#pragma once

#include "binary/binary.h"
#include "binary/bytes.h"

namespace tensorup {

/// An ELF file's tables. Like the loader it goes by the segments. Everything here throws Malformed.
class ElfFile {
  public:
    struct Segment {
        uint32_t type = 0;
        uint32_t flags = 0;
        uint64_t address = 0;
        Bytes bytes;
    };

    struct Section {
        std::string_view name;
        Bytes bytes;
        /// The program's own bytes, loaded and not code.
        bool is_data = false;
    };

    static constexpr uint32_t loadable = 1;
    static constexpr uint32_t executable = 1;

    /// Of a big-endian file, only the architecture is read.
    explicit ElfFile(std::string_view file);

    const std::string& arch() const { return arch_; }
    const std::vector<Segment>& segments() const { return segments_; }

    /// Those that have bytes in the file. None for a file that was stripped of their table.
    std::vector<Section> sections() const;

    /// The values of the dynamic section's entries with this tag.
    std::vector<uint64_t> dynamic(uint64_t tag) const;

    /// From an address to the end of its segment.
    Bytes at_address(uint64_t address, const char* part) const;

    Binary describe() const;

  private:
    uint64_t word(const Bytes& bytes, uint64_t offset_64, uint64_t offset_32) const;

    Bytes file_;
    bool wide_ = true;
    bool little_endian_ = true;
    std::string arch_;
    std::vector<Segment> segments_;
    std::vector<std::pair<uint64_t, uint64_t>> dynamic_;
};

}  // namespace tensorup
