#pragma once

#include "base/strings.h"

namespace tensorup {

/// In the form of the variables http_proxy, https_proxy and no_proxy.
struct Proxy {
    std::string http;
    std::string https;
    std::string exceptions;
};

/// The proxy of the system's own settings, which only Windows has; nothing when a proxy variable is set, since that
/// wins. A set-up script is asked about `url`, if one is given.
std::optional<Proxy> system_proxy(const std::string& url);

/// Reads Windows' lists: "host:port" or "http=host:port;https=host:port", and "*.example.org;10.*;<local>". The
/// variables cannot say <local>, so that counts for the host of `url` alone.
std::optional<Proxy> parse_windows_proxy(std::string_view servers, std::string_view exceptions,
                                         std::string_view url = {});

}  // namespace tensorup
