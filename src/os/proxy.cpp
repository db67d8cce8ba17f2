#include "os/proxy.h"

#include <map>

namespace tensorup {
namespace {

/// "10.*" is 10.0.0.0/8 and "*.example.org" is .example.org. Other wildcards have no such form.
std::optional<std::string> exception_of(const std::string& pattern) {
    auto parts = split(pattern, ".");
    while (parts.size() > 1 && parts.back() == "*") {
        parts.pop_back();
    }
    const auto is_number = [](const std::string& part) { return parse_integer(part).has_value(); };
    if (pattern.ends_with(".*") && parts.size() < 4 && std::all_of(parts.begin(), parts.end(), is_number)) {
        const auto bits = std::to_string(parts.size() * 8);
        parts.resize(4, "0");
        return join(parts, ".") + "/" + bits;
    }
    const auto name = pattern.substr(pattern.starts_with('*') ? 1 : 0);
    return !name.empty() && name.find_first_of("*<") == std::string::npos ? std::optional(name) : std::nullopt;
}

/// The host of `url` if it has no dot, which is what Windows calls local.
std::string plain_host(std::string_view url) {
    const auto parts = split(url, "/");
    const auto host = parts.size() > 1 ? split(parts[1].substr(parts[1].rfind('@') + 1), ":") : Strings();
    return host.empty() || host[0].find_first_of(".,[") != std::string::npos ? "" : host[0];
}

}  // namespace

std::optional<Proxy> parse_windows_proxy(std::string_view servers, std::string_view exceptions, std::string_view url) {
    std::map<std::string, std::string> by_scheme;
    for (const auto& entry : split(servers, "; \t")) {
        const auto equals = entry.find('=');
        const auto scheme = equals == std::string::npos ? "" : lower(entry.substr(0, equals));
        const auto address = entry.substr(equals + 1);
        // "https=" names the traffic. The proxy itself is spoken to in plain HTTP.
        const std::string protocol = scheme == "socks" ? "socks4://" : "http://";
        if (!address.empty()) {
            by_scheme.emplace(scheme, contains(address, "://") ? address : protocol + address);
        }
    }
    const auto for_scheme = [&](const char* scheme) {
        for (const char* name : {scheme, "", "socks"}) {
            if (by_scheme.contains(name)) {
                return by_scheme.at(name);
            }
        }
        return std::string();
    };
    Strings direct = {"localhost", "127.0.0.1", "::1"};
    for (const auto& pattern : split(exceptions, ";, \t")) {
        if (pattern == "*") {
            return std::nullopt;
        }
        if (const auto name = exception_of(pattern == "<local>" ? plain_host(url) : pattern);
            name && !has(direct, *name)) {
            direct.push_back(*name);
        }
    }
    const Proxy proxy{for_scheme("http"), for_scheme("https"), join(direct, ",")};
    return proxy.http.empty() && proxy.https.empty() ? std::nullopt : std::optional(proxy);
}

}  // namespace tensorup
