#include <set>

#include "binary/code_map.h"
#include "binary/instructions_decode.h"

namespace tensorup {
namespace {

constexpr std::string_view lea_rcx = "\x48\x8D\x0D";
constexpr std::string_view lea_rdx = "\x48\x8D\x15";

/// No header names the table of C++ initializers, so it is found where the C runtime's start-up code refers to it.
class InitializerSearch {
  public:
    InitializerSearch(const std::vector<CodeMap::Stretch>& loaded, const CodeMap& map, uint64_t base)
        : loaded_(loaded), map_(map), base_(base) {}

    /// Breadth first, since the runtime comes before the library's own code.
    std::string_view from(uint64_t entry_point) {
        add_place(entry_point);
        for (size_t next = 0; next < places_.size() && budget_ > 0; ++next) {
            scan(places_[next]);
        }
        return found_;
    }

  private:
    void add_place(uint64_t address) {
        if (address != 0 && seen_.insert(address).second) {
            places_.push_back(address);
        }
    }

    void scan(uint64_t address) {
        using Flow = Instruction::Flow;
        for (uint64_t in_rdx = 0; budget_ > 0;) {
            --budget_;
            const auto code = map_.code_at(address);
            const auto instruction = decode_instruction(code, address);
            if (!instruction || instruction->flow == Flow::leave || instruction->flow == Flow::trap) {
                return;
            }
            add_place(instruction->target);
            if (in_rdx != 0 && code.starts_with(lea_rcx)) {
                try_microsoft(instruction->operand, in_rdx);
            } else if (instruction->operand != 0) {
                try_mingw(instruction->operand);
            }
            in_rdx = code.starts_with(lea_rdx) ? instruction->operand : 0;
            address += instruction->length;
            if (instruction->flow == Flow::jump || !seen_.insert(address).second) {
                return;
            }
        }
    }

    /// The arguments of `_initterm`, which point at zeros with functions between them. It is called twice: for the
    /// runtime's own short table, and for that of C++.
    void try_microsoft(uint64_t first, uint64_t last) {
        const Bytes table(CodeMap::rest(loaded_, first));
        const auto size = last - first;
        if (size % 8 != 0 || size >= table.size() / 8 * 8 || table.at<uint64_t>(0) != 0 ||
            table.at<uint64_t>(size) != 0) {
            return;
        }
        bool has_any = false;
        for (uint64_t at = 8; at < size; at += 8) {
            const auto pointer = table.at<uint64_t>(at);
            if (!spend_entry() || (pointer != 0 && !is_code(pointer))) {
                return;
            }
            has_any = has_any || pointer != 0;
        }
        if (has_any && size > found_.size()) {
            found_ = table.view().substr(0, size);
        }
        if (++initterm_calls_ == 2) {
            budget_ = 0;
        }
    }

    /// `__CTOR_LIST__`, reached through a pointer: -1, the functions, 0.
    void try_mingw(uint64_t slot) {
        const Bytes pointer(CodeMap::rest(loaded_, slot));
        const Bytes list(pointer.size() >= 8 ? CodeMap::rest(loaded_, pointer.at<uint64_t>(0) - base_) : "");
        if (list.size() < 8 || list.at<int64_t>(0) != -1) {
            return;
        }
        uint64_t end = 8;
        while (end + 8 <= list.size() && spend_entry() && is_code(list.at<uint64_t>(end))) {
            end += 8;
        }
        if (end + 8 <= list.size() && list.at<uint64_t>(end) == 0) {
            found_ = list.view().substr(8, end - 8);
            budget_ = 0;
        }
    }

    bool is_code(uint64_t pointer) const { return !map_.code_at(pointer - base_).empty(); }
    bool spend_entry() { return --entries_left_ >= 0; }

    const std::vector<CodeMap::Stretch>& loaded_;
    const CodeMap& map_;
    uint64_t base_;
    std::vector<uint64_t> places_;
    std::set<uint64_t> seen_;
    int budget_ = 1500;
    int entries_left_ = 1'000'000;
    int initterm_calls_ = 0;
    std::string_view found_;
};

}  // namespace

CodeMap map_code(const PeFile& file) {
    CodeMap map;
    std::vector<CodeMap::Stretch> loaded;
    for (const auto& section : file.sections()) {
        loaded.push_back({section.address, section.bytes.view()});
        if ((section.flags & PeFile::executable) != 0) {
            map.code.push_back(loaded.back());
        }
    }

    const auto [address, size] = file.directory(PeFile::Directory::exceptions);
    const Bytes functions(CodeMap::rest(loaded, address).substr(0, size));
    map.function_count = functions.size() / 12;
    map.function = [functions, code = map.code](uint64_t index) {
        const auto start = functions.at<uint32_t>(index * 12);
        const auto end = std::max(start, functions.at<uint32_t>(index * 12 + 4));
        return CodeMap::Stretch{start, CodeMap::rest(code, start).substr(0, end - start)};
    };

    const Bytes initializers(InitializerSearch(loaded, map, file.image_base()).from(file.entry_point()));
    map.initializer_count = initializers.size() / 8;
    map.initializer = [initializers, base = file.image_base()](uint64_t index) {
        const auto pointer = initializers.at<uint64_t>(index * 8);
        return pointer != 0 ? pointer - base : 0;
    };
    return map;
}

}  // namespace tensorup
