#include "binary/binary.h"

#include "binary/elf.h"
#include "binary/pe.h"

namespace tensorup {

std::optional<Format> format_of(std::string_view bytes) {
    if (bytes.starts_with("\177ELF")) {
        return Format::elf;
    }
    return bytes.starts_with("MZ") ? std::optional(Format::pe) : std::nullopt;
}

Format known_format(std::string_view bytes) {
    const auto format = format_of(bytes);
    if (!format) {
        throw Malformed{bytes.empty() ? say("binary.empty") : say("binary.other-format")};
    }
    return *format;
}

Result<Binary> read_binary(std::string_view bytes, const std::string& name) {
    return reading(name, [&] {
        return known_format(bytes) == Format::elf ? ElfFile(bytes).describe() : PeFile(bytes).describe();
    });
}

Result<Strings> missing_exports(std::string_view bytes, const Strings& symbols, const std::string& name) {
    return reading(name, [&] { return PeFile(bytes).missing_exports(symbols); });
}

}  // namespace tensorup
