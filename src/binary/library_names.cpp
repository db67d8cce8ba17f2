#include "binary/library_names.h"

#include <set>

#include "binary/binary.h"
#include "binary/bytes.h"
#include "binary/fatbin.h"

namespace tensorup {
namespace {

constexpr size_t longest_library_name = 80;
constexpr size_t most_library_names = 256;

bool is_name_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || contains("._+-", {&c, 1});
}

/// The string around `at`, if all of it could be a file's name.
std::string_view whole_name_around(std::string_view data, size_t at) {
    auto start = at;
    auto end = at;
    while (start > 0 && at - start < longest_library_name && is_name_letter(data[start - 1])) {
        --start;
    }
    while (end < data.size() && end - at < longest_library_name && is_name_letter(data[end])) {
        ++end;
    }
    const bool whole = start < at && (start == 0 || data[start - 1] == '\0') && end < data.size() && data[end] == '\0';
    return whole ? data.substr(start, end - start) : std::string_view();
}

}  // namespace

Result<Strings> library_names_in(std::string_view bytes, const std::string& name) {
    return reading(name, [&] {
        const bool elf = known_format(bytes) == Format::elf;
        const std::string_view ending = elf ? ".so" : ".dll";
        std::set<std::string_view> names;
        for (const auto data : data_between_fatbins(bytes)) {
            for (auto at = data.find(ending); at != std::string_view::npos && names.size() < most_library_names;
                 at = data.find(ending, at + 1)) {
                const auto word = whole_name_around(data, at);
                if (is_library_name(word) && (elf ? word.starts_with("lib") : word.ends_with(ending))) {
                    names.insert(word);
                }
            }
        }
        return Strings(names.begin(), names.end());
    });
}

}  // namespace tensorup
