#include "fetch/download.h"

#include <thread>

#include "base/strings.h"
#include "os/sha256.h"

namespace tensorup {

Result<std::string> download_checked(const std::string& url, const std::string& expected_sha256,
                                     const HttpSettings& settings, const fs::path& scratch) {
    constexpr size_t largest = 256U << 20U;
    const auto file = scratch / "download";
    auto saved = http_get(url, file, settings, largest);
    for (int retry = 1; retry <= 2 && !saved && saved.error().cause == cause::download_failed; ++retry) {
        std::this_thread::sleep_for(std::chrono::milliseconds(300 * retry));
        saved = http_get(url, file, settings, largest);
    }
    TRY(saved);
    auto bytes = read_bytes(file, largest);
    TRY(bytes);
    if (const auto actual = sha256(*bytes); actual != lower(expected_sha256)) {
        return fail(error(cause::checksum_mismatch, say("fetch.wrong-hash", {{"url", hide_passwords(url)}}))
                        .with_evidence(say("fetch.hashes", {{"expected", expected_sha256}, {"actual", actual}}))
                        .with_fix(say("fetch.wrong-hash-fix")));
    }
    return bytes;
}

}  // namespace tensorup
