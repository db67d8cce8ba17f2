#include "os/http.h"
#include "os/proxy.h"
#include "os/system.h"
#include "os/win32.h"
// After windows.h.
#include <winhttp.h>

namespace tensorup {
namespace {

/// Frees a string that WinHTTP handed over.
std::string take_text(wchar_t* text) {
    auto copy = text != nullptr ? narrow(text) : "";
    GlobalFree(text);
    return copy;
}

/// What the set-up script says of `url`; nothing when it cannot be had.
std::optional<std::string> servers_by_script(const std::string& script, const std::string& url) {
    const std::unique_ptr<void, decltype(&WinHttpCloseHandle)> session(
        WinHttpOpen(L"tensorup", WINHTTP_ACCESS_TYPE_NO_PROXY, nullptr, nullptr, 0), WinHttpCloseHandle);
    constexpr int milliseconds = 5000;
    WinHttpSetTimeouts(session.get(), milliseconds, milliseconds, milliseconds, milliseconds);
    const auto address = widen(script);
    WINHTTP_AUTOPROXY_OPTIONS options{.dwFlags = WINHTTP_AUTOPROXY_CONFIG_URL, .lpszAutoConfigUrl = address.c_str()};
    WINHTTP_PROXY_INFO answer{};
    if (WinHttpGetProxyForUrl(session.get(), widen(url).c_str(), &options, &answer) == 0) {
        return std::nullopt;
    }
    take_text(answer.lpszProxyBypass);
    return take_text(answer.lpszProxy);
}

}  // namespace

// Otherwise libcurl asks Windows, which also knows a company's own authority.
std::optional<fs::path> system_certificates() {
    const auto bundle = to_path(variable("SSL_CERT_FILE").value_or(""));
    return is_file(bundle) ? std::optional(bundle) : std::nullopt;
}

std::optional<Proxy> system_proxy(const std::string& url) {
    WINHTTP_CURRENT_USER_IE_PROXY_CONFIG settings{};
    if (variable("HTTPS_PROXY") || variable("HTTP_PROXY") || variable("ALL_PROXY") ||
        WinHttpGetIEProxyConfigForCurrentUser(&settings) == 0) {
        return std::nullopt;
    }
    const auto script = take_text(settings.lpszAutoConfigUrl);
    const auto servers = take_text(settings.lpszProxy);
    const auto exceptions = take_text(settings.lpszProxyBypass) + ";" + variable("NO_PROXY").value_or("");
    const auto scripted = script.empty() || url.empty() ? std::nullopt : servers_by_script(script, url);
    return parse_windows_proxy(scripted.value_or(servers), exceptions, url);
}

}  // namespace tensorup
