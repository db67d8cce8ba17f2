#include "os/http.h"

#include <curl/curl.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <memory>

#include "os/entries.h"
#include "os/process.h"
#include "os/proxy.h"

namespace tensorup {
namespace {

struct Sink {
    std::ofstream stream;
    size_t room;
};

size_t store(char* data, size_t /*one*/, size_t size, void* context) {
    auto& sink = *static_cast<Sink*>(context);
    if (size > sink.room) {
        return 0;
    }
    sink.room -= size;
    return sink.stream.write(data, static_cast<std::streamsize>(size)) ? size : 0;
}

int stop_if_interrupted(void* /*context*/, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return was_interrupted() ? 1 : 0;
}

void apply(CURL* curl, const std::string& url, const HttpSettings& settings) {
    if (!settings.proxy.empty()) {
        curl_easy_setopt(curl, CURLOPT_PROXY, settings.proxy.c_str());
    } else if (const auto proxy = system_proxy(url)) {
        curl_easy_setopt(curl, CURLOPT_PROXY, (url.starts_with("https") ? proxy->https : proxy->http).c_str());
        curl_easy_setopt(curl, CURLOPT_NOPROXY, proxy->exceptions.c_str());
    }
    // As browsers do. A company's own authority often has no revocation list that Windows can reach.
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
    if (const auto bundle = settings.certificates.empty() ? system_certificates() : settings.certificates) {
        curl_easy_setopt(curl, is_folder(*bundle) ? CURLOPT_CAPATH : CURLOPT_CAINFO, to_utf8(*bundle).c_str());
        curl_easy_setopt(curl, is_folder(*bundle) ? CURLOPT_PROXY_CAPATH : CURLOPT_PROXY_CAINFO,
                         to_utf8(*bundle).c_str());
    }
}

}  // namespace

Result<> http_get(const std::string& url, const fs::path& file, const HttpSettings& settings, size_t limit) {
    Sink sink{std::ofstream(for_system(file), std::ios::binary), limit};
    const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
    CURL* curl = handle.get();
    std::array<char, CURL_ERROR_SIZE> reason{};
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason.data());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, store);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_if_interrupted);
    apply(curl, url, settings);

    const auto code = curl_easy_perform(curl);
    sink.stream.close();
    if (was_interrupted()) {
        return fail(cause::interrupted, say("os.interrupted"));
    }
    if (!sink.stream) {
        return fail(file_error(file, {errno, std::generic_category()}));
    }
    if (code == CURLE_OK) {
        return {};
    }
    const Text why = code == CURLE_WRITE_ERROR ? say("os.download-too-large", {{"megabytes", limit >> 20U}})
                                               : Text(reason[0] != '\0' ? reason.data() : curl_easy_strerror(code));
    return fail(cause::download_failed, say("os.download-failed", {{"url", hide_passwords(url)}, {"reason", why}}));
}

}  // namespace tensorup
