// The log is a row of protocol buffers of the type WorkspaceEvent, each after its length.

#include "bazel/rules_log.h"

#include "base/decode.h"
#include "messages/unresolved.h"

namespace tensorup {
namespace {

std::optional<uint64_t> take_varint(std::string_view& bytes) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes[0]);
        bytes.remove_prefix(1);
        value |= uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    return std::nullopt;
}

std::optional<std::string_view> take_sized(std::string_view& bytes) {
    const auto size = take_varint(bytes);
    if (!size || *size > bytes.size()) {
        return std::nullopt;
    }
    const auto content = bytes.substr(0, *size);
    bytes.remove_prefix(*size);
    return content;
}

/// The strings and messages in a message, by the number of their field. Its other fields are all varints.
std::map<uint64_t, Strings> sized_fields(std::string_view message) {
    std::map<uint64_t, Strings> fields;
    while (const auto tag = take_varint(message)) {
        if ((*tag & 7U) == 0) {
            take_varint(message);
        } else if (const auto content = (*tag & 7U) == 2 ? take_sized(message) : std::nullopt) {
            fields[*tag >> 3U].emplace_back(*content);
        } else {
            break;
        }
    }
    return fields;
}

}  // namespace

Declarations read_rules_log(std::string_view bytes) {
    enum Field { location = 1, rule = 2, download = 4, download_and_extract = 5, url = 1, sha256 = 3 };
    Declarations found;
    while (const auto message = take_sized(bytes)) {
        auto event = sized_fields(*message);
        const bool extracts = event.contains(download_and_extract);
        auto details = sized_fields(join(event[extracts ? download_and_extract : download], ""));
        if (details[url].empty()) {
            continue;
        }
        // "repository @@name", or in old releases "http_archive rule //external:name".
        const auto context = printable_utf8(join(event[rule], ""));
        const auto name = context.substr(context.find_last_of("@: ") + 1);
        const auto place = printable_utf8(join(event[location], ""));
        const auto hash = sha256_of_checksum(join(details[details.contains(sha256) ? sha256 : (extracts ? 6 : 5)], ""));
        if (hash.empty()) {
            found.add(Unresolved{Unresolved::Kind::uncached, name, place,
                                 msg::unresolved::no_hash({.url = printable_utf8(details[url].back())})});
        } else {
            found.add(Archive{name, hash, details[url], "", Archive::Origin::asked, place});
        }
    }
    return found;
}

}  // namespace tensorup
