#pragma once

#include "os/http.h"

namespace tensorup {

/// Downloads a file of at most 256 MB, trying three times, and gives its bytes only if they have this SHA-256.
/// `scratch` is a folder to work in.
Result<std::string> download_checked(const std::string& url, const std::string& expected_sha256,
                                     const HttpSettings& settings, const fs::path& scratch);

}  // namespace tensorup
