#pragma once

#include <cstring>

#include "base/strings.h"

namespace tensorup {

/// Machine code for the smallest ELF or PE library that has tables of functions and of initializers.
struct CodeSample {
    Strings functions;
    /// Indexes of functions.
    std::vector<size_t> initializers;

    /// Every function has this much room, so a call from one to another is easy to write.
    static constexpr uint64_t room = 64;

    /// With `relocated`, the array of initializers is left for relocations to fill, as LLD does.
    std::string elf(bool relocated = false) const {
        constexpr uint64_t dynamic = 0x100;
        constexpr uint64_t array = 0x200;
        constexpr uint64_t relocations = 0x400;
        const uint64_t header = end_of_code();
        const uint64_t frames = header + 12 + 8 * functions.size();
        auto file = with_code(frames + 16 * functions.size());
        put<uint32_t>(file, 0, {0x464C457F, 0x010102, 0, 0, 0x3E0003, 1, 0, 0, 64, 0, 0, 0, 0, 0x380040, 3});
        put<uint64_t>(file, 64, {0x500000001, 0, 0, 0, file.size(), file.size(), 0});
        put<uint64_t>(file, 120, {2, dynamic, dynamic, 0, 80, 80, 0});
        put<uint64_t>(file, 176, {0x6474E550, header, header, 0, frames - header, frames - header, 0});
        put<uint64_t>(file, dynamic,
                      {25, array, 27, 8 * initializers.size(), 7, relocations, 8, 24 * initializers.size()});
        for (size_t index = 0; index < initializers.size(); ++index) {
            put<uint64_t>(file, array + 8 * index, {relocated ? 0 : start(initializers[index])});
            put<uint64_t>(file, relocations + 24 * index, {array + 8 * index, 8, start(initializers[index])});
        }
        put<uint32_t>(file, header, {0x3B031B01, 0, functions.size()});
        for (size_t index = 0; index < functions.size(); ++index) {
            const auto frame = frames + 16 * index;
            put<uint32_t>(file, header + 12 + 8 * index, {start(index) - header, frame - header});
            put<uint32_t>(file, frame + 8, {start(index) - frame - 8, functions[index].size()});
        }
        return file;
    }

    /// It starts as Visual C++ does, by passing the ends of the table in RCX and RDX.
    std::string pe() const {
        constexpr uint64_t base = 0x180000000;
        constexpr uint64_t entry = 0x300;
        constexpr uint64_t table = 0x400;
        const uint64_t unwinding = end_of_code();
        auto file = with_code(unwinding + 12 * functions.size());
        file.replace(0, 2, "MZ");
        put<uint32_t>(file, 60, {64, 0x4550, 0x18664, 0, 0, 0, 240, 0x20B, 0, 0, 0, entry});
        put<uint64_t>(file, 88 + 24, {base});
        put<uint32_t>(file, 88 + 108, {16, 0, 0, 0, 0, 0, 0, unwinding, 12 * functions.size()});
        put<uint32_t>(file, 328 + 8, {file.size(), 0, file.size(), 0, 0, 0, 0, 0x60000020});
        file.replace(entry, 15, "\x48\x8D\x15....\x48\x8D\x0D....\xC3");
        put<uint32_t>(file, entry + 3, {table + 8 + 8 * initializers.size() - (entry + 7)});
        put<uint32_t>(file, entry + 10, {table - (entry + 14)});
        for (size_t index = 0; index < initializers.size(); ++index) {
            put<uint64_t>(file, table + 8 + 8 * index, {base + start(initializers[index])});
        }
        for (size_t index = 0; index < functions.size(); ++index) {
            put<uint32_t>(file, unwinding + 12 * index, {start(index), start(index) + functions[index].size()});
        }
        return file;
    }

  private:
    static uint64_t start(size_t function) { return 0x800 + room * function; }
    uint64_t end_of_code() const { return start(functions.size()); }

    std::string with_code(uint64_t size) const {
        std::string file(size, '\0');
        for (size_t index = 0; index < functions.size(); ++index) {
            file.replace(start(index), functions[index].size(), functions[index]);
        }
        return file;
    }

    template <class Word>
    static void put(std::string& file, uint64_t offset, std::initializer_list<uint64_t> values) {
        for (const auto value : values) {
            std::memcpy(&file.at(offset), &value, sizeof(Word));
            offset += sizeof(Word);
        }
    }
};

}  // namespace tensorup
