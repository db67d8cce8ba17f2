#include "binary/code_map.h"

namespace tensorup {
namespace {

enum CodeTag : uint64_t {
    tag_jump_slots_size = 2,
    tag_symbol_table = 6,
    tag_relocations = 7,
    tag_relocations_size = 8,
    tag_jump_slots = 23,
    tag_initializers = 25,
    tag_initializers_size = 27,
    tag_relative_count = 0x6ffffff9,
};

constexpr uint64_t relocation_size = 24;

using Stretches = std::vector<CodeMap::Stretch>;

uint64_t dynamic_value(const ElfFile& file, CodeTag tag) {
    const auto values = file.dynamic(tag);
    return values.empty() ? 0 : values.back();
}

Bytes dynamic_table(const ElfFile& file, const Stretches& loaded, CodeTag address, CodeTag size) {
    return Bytes(CodeMap::rest(loaded, dynamic_value(file, address)).substr(0, dynamic_value(file, size)),
                 "dynamic tables");
}

/// Linkers sort jump slots and relative relocations by address. In another order some are missed.
std::optional<Bytes> relocation_at(const Bytes& table, uint64_t address, uint32_t type) {
    for (uint64_t low = 0, high = table.size() / relocation_size; low < high;) {
        const auto middle = (low + high) / 2;
        const auto entry = table.part(middle * relocation_size, relocation_size, "relocations");
        if (entry.at<uint64_t>(0) == address) {
            return entry.at<uint32_t>(8) == type ? std::optional(entry) : std::nullopt;
        }
        if (entry.at<uint64_t>(0) < address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return std::nullopt;
}

void add_frames(const ElfFile::Segment& header, const Stretches& loaded, CodeMap& map) {
    // Version 1, and the encodings that every linker uses: 32 bits, with the table relative to this header.
    constexpr uint32_t usual_form = 0x3B031B01;
    if (header.bytes.size() < 12 || header.bytes.at<uint32_t>(0) != usual_form) {
        return;
    }
    map.function_count = std::min<uint64_t>(header.bytes.at<uint32_t>(8), (header.bytes.size() - 12) / 8);
    map.function = [header, loaded, code = map.code](uint64_t index) {
        const auto start = header.address + static_cast<uint64_t>(header.bytes.at<int32_t>(12 + index * 8));
        const auto place = header.address + static_cast<uint64_t>(header.bytes.at<int32_t>(16 + index * 8));
        const Bytes frame(CodeMap::rest(loaded, place));
        // If the frame's own start reads rightly as 32 bits, its length has that form too.
        if (frame.size() < 16 || place + 8 + static_cast<uint64_t>(frame.at<int32_t>(8)) != start) {
            return CodeMap::Stretch{};
        }
        return CodeMap::Stretch{start, CodeMap::rest(code, start).substr(0, frame.at<uint32_t>(12))};
    };
}

void add_init_array(const ElfFile& file, const Stretches& loaded, CodeMap& map) {
    const auto array = dynamic_table(file, loaded, tag_initializers, tag_initializers_size);
    const auto all = dynamic_table(file, loaded, tag_relocations, tag_relocations_size).view();
    const auto relative_count = dynamic_value(file, tag_relative_count);
    const Bytes relative(relative_count > 0 ? all.substr(0, relative_count * relocation_size) : all);
    map.initializer_count = array.size() / 8;
    map.initializer = [array, relative, address = dynamic_value(file, tag_initializers)](uint64_t index) {
        // LLD leaves the array for relocations to fill. The rare entry that is filled from a symbol is passed over.
        if (const auto in_place = array.at<uint64_t>(index * 8); in_place != 0) {
            return in_place;
        }
        constexpr uint32_t relative_type = 8;
        const auto relocation = relocation_at(relative, address + index * 8, relative_type);
        return relocation ? relocation->at<uint64_t>(16) : 0;
    };
}

void add_jump_slots(const ElfFile& file, const Stretches& loaded, CodeMap& map) {
    const Bytes symbols(CodeMap::rest(loaded, dynamic_value(file, tag_symbol_table)));
    map.bound_at = [symbols, slots = dynamic_table(file, loaded, tag_jump_slots, tag_jump_slots_size)](uint64_t slot) {
        constexpr uint32_t jump_slot_type = 7;
        // Not a weak one, for which another library's copy may be taken, nor an IFUNC, which is dispatch.
        constexpr uint8_t global_function = 0x12;
        const auto relocation = relocation_at(slots, slot, jump_slot_type);
        const auto at = relocation ? uint64_t{relocation->at<uint32_t>(12)} * 24 : symbols.size();
        const bool is_own = at + 24 <= symbols.size() && symbols.at<uint8_t>(at + 4) == global_function &&
                            symbols.at<uint16_t>(at + 6) != 0;
        return is_own ? symbols.at<uint64_t>(at + 8) : 0;
    };
}

}  // namespace

CodeMap map_code(const ElfFile& file) {
    CodeMap map;
    Stretches loaded;
    for (const auto& segment : file.segments()) {
        if (segment.type == ElfFile::loadable) {
            loaded.push_back({segment.address, segment.bytes.view()});
            if ((segment.flags & ElfFile::executable) != 0) {
                map.code.push_back(loaded.back());
            }
        }
    }
    for (const auto& segment : file.segments()) {
        if (constexpr uint32_t eh_frame_header = 0x6474e550; segment.type == eh_frame_header) {
            add_frames(segment, loaded, map);
        }
    }
    add_init_array(file, loaded, map);
    add_jump_slots(file, loaded, map);
    return map;
}

}  // namespace tensorup
