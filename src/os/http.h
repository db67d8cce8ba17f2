#pragma once

#include "os/files.h"

namespace tensorup {

/// Empty values leave the choice to the usual variables (https_proxy, SSL_CERT_FILE) and the system.
struct HttpSettings {
    std::string proxy;
    fs::path certificates;
};

/// Saves an http or https address to a file, following redirects. Fails on an error status, a stall, Ctrl-C, or more
/// than `limit` bytes; the file may then be partial.
Result<> http_get(const std::string& url, const fs::path& file, const HttpSettings& settings, size_t limit);

/// A bundle of the system's trusted certificates, where the HTTP library has to be told of one.
std::optional<fs::path> system_certificates();

}  // namespace tensorup
