#include "base/credentials.h"

#include <re2/re2.h>

namespace tensorup {
namespace {

constexpr const char* stars = "****";
// Bounds the work for each address, so that a line of any length costs linear time.
constexpr size_t longest_address = 4096;

bool starts_with_host(std::string_view text) {
    static const RE2 host(
        R"(^(?:localhost|(?:[\w-]+\.)+[a-zA-Z]{2,}|\d+\.\d+\.\d+\.\d+|\[[\w:.]+\]|[\w-]+:\d+|\$\{\w+\})(?::\d+)?(?:$|[^\w@:.-]))",
        RE2::Latin1);
    return RE2::PartialMatch(text, host);
}

/// Puts stars for the last group of each match.
std::string hide_matches(std::string_view text, const RE2& pattern, bool (*is_secret)(std::string_view name)) {
    std::string result;
    size_t done = 0;
    for (re2::StringPiece groups[3]; pattern.Match(text, done, text.size(), RE2::UNANCHORED, groups, 3);) {
        const std::string_view name(groups[1].data(), groups[1].size());
        const std::string_view value(groups[2].data(), groups[2].size());
        const auto start = static_cast<size_t>(value.data() - text.data());
        result.append(text.substr(done, start - done));
        done = start;
        if (is_secret(name) && !is_variable_reference(value)) {
            result.append(stars);
            done += value.size();
        }
    }
    return result.append(text.substr(done));
}

std::string hide_in_addresses(std::string_view text) {
    std::string result;
    for (auto scheme = text.find("://"); scheme != std::string_view::npos; scheme = text.find("://")) {
        result.append(text.substr(0, scheme + 3));
        text.remove_prefix(scheme + 3);
        auto address = text.substr(0, longest_address);
        address = address.substr(0, std::min(address.find_first_of(" \t\n"), address.find("://")));
        if (const auto length = credentials_length(address);
            length > 0 && !is_variable_reference(address.substr(0, length))) {
            result.append(stars);
            text.remove_prefix(length);
        }
    }
    return result.append(text);
}

}  // namespace

size_t credentials_length(std::string_view address) {
    const auto authority = address.substr(0, address.find_first_of("/?#"));
    const auto usual = authority.rfind('@');
    const bool has_usual = usual != std::string_view::npos;
    // "git" is the one user name that is never a token.
    if (has_usual && authority.substr(0, usual) == "git") {
        return 0;
    }
    // A port is no password: "host.org:8080/repo@v1.0".
    const auto colon = authority.find(':');
    const bool has_password = colon < usual && (has_usual || !starts_with_host(authority.substr(0, colon)));
    if (!has_password) {
        return has_usual ? usual : 0;
    }
    // The last @ before a host and a path. One before a revision or within a file's name has no path after it.
    for (auto at = address.rfind('@'); at != std::string_view::npos && at > colon; at = address.rfind('@', at - 1)) {
        if (starts_with_host(address.substr(at + 1)) && contains(address.substr(at), "/")) {
            return at;
        }
    }
    const auto last = has_usual || starts_with_host(authority) ? usual : address.rfind('@');
    return last == std::string_view::npos ? 0 : last;
}

bool is_secret_name(std::string_view name) {
    static const RE2 secret(R"((?i)(?:token|passw(?:or)?d|passphrase|secret|credentials?|cookie|signature|api-?key|)"
                            R"((?:^|[_.-])(?:sig|pat|pass|auth)|[_.-]key|key_id)$)",
                            RE2::Latin1);
    return RE2::PartialMatch(name, secret);
}

bool is_variable_reference(std::string_view text) {
    static const RE2 reference(R"((?:(?:[\w.-]+|\$\{\w+\}):)?\$\{\w+\})", RE2::Latin1);
    return RE2::FullMatch(text, reference);
}

std::string hide_placeholders(std::string_view text) {
    std::string result(text);
    if (contains(text, placeholder_prefix)) {
        static const RE2 placeholder(R"(\$\{)" + std::string(placeholder_prefix) + R"(\w*\}?)", RE2::Latin1);
        RE2::GlobalReplace(&result, placeholder, stars);
    }
    return result;
}

std::string hide_passwords(std::string_view text) {
    auto result = hide_placeholders(text);
    if (contains(text, "://")) {
        static const RE2 conda_token(R"((://[^\s/]+/t/)([^/\s]+)/)", RE2::Latin1);
        result = hide_matches(hide_in_addresses(result), conda_token, [](std::string_view) { return true; });
    }
    if (contains(text, "=") || contains(text, "uthorization")) {
        static const RE2 header(
            R"((?i)((?:_header[= ]["']?[\w-]+=|authorization["']?[:=] ?["']?)(?:(?:bearer|basic|token) )?)([^\s'"`]+))",
            RE2::Latin1);
        static const RE2 proxy(R"((?i)(proxy[= ]["']?)([^\s:/'"]+:[^\s/]\S*)@)", RE2::Latin1);
        static const RE2 setting(R"(([\w.-]+)=["']?([^\s'"`&=][^\s'"`&]{0,999}))", RE2::Latin1);
        for (const auto* pattern : {&header, &proxy}) {
            result = hide_matches(result, *pattern, [](std::string_view) { return true; });
        }
        result = hide_matches(result, setting, is_secret_name);
    }
    return result;
}

}  // namespace tensorup
