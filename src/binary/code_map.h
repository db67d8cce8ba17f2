#pragma once

#include <functional>

#include "binary/elf.h"
#include "binary/pe.h"

namespace tensorup {

/// Where an x86-64 file's code is. Tables are read on demand, since a large library has millions of entries. A table
/// that is absent or makes no sense counts as empty: the loader may not mind it either.
struct CodeMap {
    struct Stretch {
        uint64_t address = 0;
        std::string_view bytes;
    };

    /// From an address to the end of the stretch that holds it; empty if none does.
    static std::string_view rest(const std::vector<Stretch>& stretches, uint64_t address) {
        for (const auto& stretch : stretches) {
            if (address - stretch.address < stretch.bytes.size()) {
                return stretch.bytes.substr(address - stretch.address);
            }
        }
        return {};
    }

    std::string_view code_at(uint64_t address) const { return rest(code, address); }

    std::vector<Stretch> code;

    /// From the table for unwinding the stack, in the order of their addresses.
    uint64_t function_count = 0;
    std::function<Stretch(uint64_t index)> function;

    /// Functions that run whenever the file is loaded. An address may be 0 where it is not known.
    uint64_t initializer_count = 0;
    std::function<uint64_t(uint64_t index)> initializer;

    /// The file's own function whose address the loader puts at `slot`, or 0.
    std::function<uint64_t(uint64_t slot)> bound_at = [](uint64_t) { return uint64_t{0}; };
};

/// The map refers to the file's bytes. These throw Malformed.
CodeMap map_code(const ElfFile& file);
CodeMap map_code(const PeFile& file);

}  // namespace tensorup
