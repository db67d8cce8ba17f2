#include "binary/pe.h"

#include <map>
#include "messages/binary.h"

namespace tensorup {
namespace {

std::string pe_arch(uint16_t machine) {
    const std::map<uint16_t, const char*> names = {
        {0x14c, "x86"}, {0x1c4, "arm"}, {0x8664, "x86_64"}, {0xaa64, "aarch64"}};
    return names.contains(machine) ? names.at(machine) : "machine " + std::to_string(machine);
}

}  // namespace

PeFile::PeFile(std::string_view file) {
    const Bytes whole(file);
    const auto header = whole.from(whole.at<uint32_t>(60), "header");
    if (header.at<uint32_t>(0) != 0x4550) {
        throw Malformed{msg::binary::no_pe_signature()};
    }
    arch_ = pe_arch(header.at<uint16_t>(4));
    optional_ = header.part(24, header.at<uint16_t>(20), "optional header");
    wide_ = optional_.at<uint16_t>(0) == 0x20b;
    const auto table = header.table(24 + optional_.size(), header.at<uint16_t>(6), 40, "section headers");
    limit_count(table.size() / 40, 256, "sections");
    for (uint64_t at = 0; at < table.size(); at += 40) {
        const auto name = table.view().substr(at, 8);
        const auto size = table.at<uint32_t>(at + 16);
        sections_.push_back({name.substr(0, name.find('\0')), table.at<uint32_t>(at + 36), table.at<uint32_t>(at + 12),
                             size > 0 ? whole.part(table.at<uint32_t>(at + 20), size, "sections") : Bytes()});
    }
}

std::pair<uint32_t, uint32_t> PeFile::directory(Directory which) const {
    const uint64_t count_at = wide_ ? 108 : 92;
    const auto index = static_cast<uint64_t>(which);
    if (index >= optional_.at<uint32_t>(count_at)) {
        return {};
    }
    return {optional_.at<uint32_t>(count_at + 4 + index * 8), optional_.at<uint32_t>(count_at + 8 + index * 8)};
}

Bytes PeFile::at_address(uint64_t address, const char* part) const {
    for (const auto& section : sections_) {
        if (address >= section.address && address - section.address < section.bytes.size()) {
            return section.bytes.from(address - section.address, part);
        }
    }
    throw Malformed{msg::binary::outside({.part = part})};
}

void PeFile::add_imports(bool delayed, std::vector<Import>& imports) const {
    const auto address = directory(delayed ? Directory::delayed_imports : Directory::imports).first;
    if (address == 0) {
        return;
    }
    const auto table = at_address(address, "imports");
    uint64_t name_bytes = 0;
    for (uint64_t at = 0; table.at<uint32_t>(at + (delayed ? 4 : 12)) != 0; at += delayed ? 32 : 20) {
        limit_count(imports.size(), 4096, "imported libraries");
        auto& import = imports.emplace_back();
        import.library = at_address(table.at<uint32_t>(at + (delayed ? 4 : 12)), "imports").text_at(0);
        import.delayed = delayed;
        // Old linkers leave out the table of names, and the table of addresses then starts as its copy.
        const auto own_names = delayed ? 0 : table.at<uint32_t>(at);
        const auto names = at_address(own_names != 0 ? own_names : table.at<uint32_t>(at + 16), "imports");
        const uint64_t each = wide_ ? 8 : 4;
        for (uint64_t entry = 0;; entry += each) {
            const uint64_t value = wide_ ? names.at<uint64_t>(entry) : names.at<uint32_t>(entry);
            if (value == 0) {
                break;
            }
            if (const bool by_number = value >> (each * 8 - 1) != 0; !by_number) {
                name_bytes += import.symbols.emplace_back(at_address(value, "imports").text_at(2)).size();
            }
            limit_count(name_bytes += sizeof(std::string), 64U << 20U, "bytes of imported names");
        }
    }
}

/// The fixed part of the version resource has a signature of its own, after its key in UTF-16.
std::optional<Version> PeFile::file_version() const {
    using namespace std::string_view_literals;
    const auto [address, size] = directory(Directory::resources);
    if (address == 0) {
        return std::nullopt;
    }
    constexpr auto mark = "I\0N\0F\0O\0\0\0\0\0\xBD\x04\xEF\xFE"sv;
    const auto resources = at_address(address, "resources");
    const auto found = resources.view().substr(0, size).find(mark);
    if (found == std::string_view::npos) {
        return std::nullopt;
    }
    const auto number = [&](uint64_t offset) {
        return std::to_string(resources.at<uint16_t>(found + mark.size() + offset));
    };
    return Version::parse(number(6) + "." + number(4) + "." + number(10));
}

Binary PeFile::describe() const {
    Binary binary{.format = Format::pe,
                  .arch = arch_,
                  .linker = Version::parse(std::to_string(optional_.at<uint8_t>(2)) + "." +
                                           std::to_string(optional_.at<uint8_t>(3))),
                  .file_version = file_version()};
    add_imports(false, binary.imports);
    add_imports(true, binary.imports);
    return binary;
}

Strings PeFile::missing_exports(const Strings& symbols) const {
    const auto address = directory(Directory::exports).first;
    const auto header = address != 0 ? at_address(address, "exports") : Bytes();
    const uint64_t count = address != 0 ? header.at<uint32_t>(24) : 0;
    if (count == 0) {
        return symbols;
    }
    const auto names = at_address(header.at<uint32_t>(32), "exports");
    const auto name_at = [&](uint64_t index) {
        return at_address(names.at<uint32_t>(index * 4), "exports").text_at(0);
    };
    Strings missing;
    for (const auto& symbol : symbols) {
        // The table is sorted, and Windows searches it in the same way.
        uint64_t low = 0;
        for (uint64_t high = count; low < high;) {
            const auto middle = (low + high) / 2;
            if (name_at(middle) < symbol) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low == count || name_at(low) != symbol) {
            missing.push_back(symbol);
        }
    }
    return missing;
}

}  // namespace tensorup
