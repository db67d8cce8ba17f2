#include "binary/binary.h"

#include "binary/elf.h"
#include "binary/pe.h"
#include "messages/binary.h"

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
        throw Malformed{bytes.empty() ? msg::binary::empty() : msg::binary::other_format()};
    }
    return *format;
}

bool is_library_name(std::string_view name) {
    const auto lowered = lower(name);
    const auto unversioned = lowered.substr(0, lowered.find_last_not_of("0123456789.") + 1);
    return lowered.ends_with(".dll") || lowered.ends_with(".pyd") || lowered.ends_with(".so") ||
           (unversioned.ends_with(".so") && lowered[unversioned.size()] == '.' && !lowered.ends_with('.'));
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
