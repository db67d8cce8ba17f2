#include "python/ini_file.h"

#include "base/strings.h"

namespace tensorup {

std::map<std::string, IniSection> parse_ini(std::string_view text) {
    std::map<std::string, IniSection> sections;
    auto* section = &sections[""];
    std::string* last_value = nullptr;
    size_t last_indent = 0;
    for (const auto& line : split_lines(text)) {
        const auto content = trim(line);
        if (content.empty() || content.starts_with('#') || content.starts_with(';')) {
            continue;
        }
        const auto indent = line.find_first_not_of(" \t");
        const auto equals = content.find_first_of("=:");
        if (last_value != nullptr && indent > last_indent) {
            last_value->append(last_value->empty() ? "" : "\n").append(content);
        } else if (content.starts_with('[')) {
            section = &sections[lower(trim(content.substr(1, content.find(']') - 1)))];
            last_value = nullptr;
        } else if (equals != std::string_view::npos) {
            const auto key = replace_all(lower(trim(content.substr(0, equals))), "_", "-");
            last_value = &((*section)[key] = trim(content.substr(equals + 1)));
            last_indent = indent;
        }
    }
    return sections;
}

}  // namespace tensorup
