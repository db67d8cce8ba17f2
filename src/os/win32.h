#pragma once

// For src/os/*_windows.cpp and their tests alone.

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include <memory>
#include <string>
#include <system_error>

namespace tensorup {

/// Between UTF-16 and a code page. What cannot be converted becomes U+FFFD.
std::wstring widen(std::string_view text, UINT code_page = CP_UTF8);
std::string narrow(std::wstring_view text);

/// Its message is UTF-8, and it compares equal to the nearest std::errc.
std::error_code windows_error(DWORD number = GetLastError());

/// Calls a function that fills a buffer of the given size and returns the length, or the size that it needs.
template <class Fill>
std::wstring filled_text(Fill fill) {
    std::wstring text(MAX_PATH, L'\0');
    DWORD length = 0;
    while ((length = fill(text.data(), static_cast<DWORD>(text.size()))) >= text.size()) {
        text.resize(static_cast<size_t>(length) * 2);
    }
    text.resize(length);
    return text;
}

struct HandleCloser {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Empty for both of Windows' ways to say that there is no handle.
inline Handle own_handle(HANDLE handle) {
    return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);  // NOLINT(performance-no-int-to-ptr)
}

/// A function of a system library that older versions of Windows lack.
template <class Function>
Function* system_function(const wchar_t* library, const char* name) {
    return reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(library), name)));
}

/// A line that a child wrote, as UTF-8. Console programs write the OEM code page, Python the ANSI one, and newer
/// programs UTF-8, and nothing says which: the reading with more letters is taken.
std::string decode_child_line(std::string_view line, UINT ansi = CP_ACP, UINT oem = CP_OEMCP);

/// Whether this is the pipe that stands for a terminal of MSYS2, Git Bash or Cygwin.
bool is_msys_terminal(HANDLE handle);

}  // namespace tensorup
