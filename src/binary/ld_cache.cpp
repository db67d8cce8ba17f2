#include "binary/ld_cache.h"

#include "binary/bytes.h"

namespace tensorup {

std::map<std::string, std::string> parse_ld_cache(std::string_view bytes) {
    const auto read = [&] {
        std::map<std::string, std::string> paths;
        // Up to glibc 2.31 a table in an older format comes first.
        const Bytes cache(bytes.substr(std::min(bytes.find("glibc-ld.so.cache1.1"), bytes.size())));
        const auto table = cache.table(48, cache.at<uint32_t>(20), 24, "entries");
        limit_count(table.size() / 24, 1U << 17U, "entries");
        for (uint64_t at = 0; at < table.size(); at += 24) {
            constexpr uint32_t x86_64_glibc = 0x0303;
            // One that is built for particular CPUs has a plain one beside it.
            if (table.at<uint32_t>(at) == x86_64_glibc && table.at<uint64_t>(at + 16) == 0) {
                paths.emplace(cache.text_at(table.at<uint32_t>(at + 4)).substr(0, 255),
                              cache.text_at(table.at<uint32_t>(at + 8)).substr(0, 4096));
            }
        }
        return paths;
    };
    return reading("ld.so.cache", read).value_or(std::map<std::string, std::string>());
}

}  // namespace tensorup
