#include <algorithm>

#include "base/strings.h"
#include "os/win32.h"

namespace tensorup {
namespace {

class WindowsCategory : public std::error_category {
  public:
    const char* name() const noexcept override { return "windows"; }

    std::string message(int number) const override {
        std::wstring text(1024, L'\0');
        text.resize(FormatMessageW(
            FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
            static_cast<DWORD>(number), 0, text.data(), static_cast<DWORD>(text.size()), nullptr));
        // The words are in the system's language; the number can be searched for in any.
        return std::string(trim(narrow(text))) + " (error " + std::to_string(number) + ")";
    }

    std::error_condition default_error_condition(int number) const noexcept override {
        switch (number) {
            case ERROR_DISK_FULL:
            case ERROR_HANDLE_DISK_FULL:
            case 1295:  // ERROR_DISK_QUOTA_EXCEEDED, which MinGW lacks.
                return std::errc::no_space_on_device;
            case ERROR_ACCESS_DENIED:
            case ERROR_SHARING_VIOLATION:
            case ERROR_LOCK_VIOLATION:
            case ERROR_WRITE_PROTECT:
            case ERROR_PRIVILEGE_NOT_HELD:
                return std::errc::permission_denied;
            case ERROR_FILE_NOT_FOUND:
            case ERROR_PATH_NOT_FOUND:
                return std::errc::no_such_file_or_directory;
            default:
                return {number, *this};
        }
    }
};

}  // namespace

std::wstring widen(std::string_view text, UINT code_page) {
    std::wstring wide(text.size(), L'\0');
    const auto size = static_cast<int>(text.size());
    wide.resize(static_cast<size_t>(MultiByteToWideChar(code_page, 0, text.data(), size, wide.data(), size)));
    return wide;
}

std::string narrow(std::wstring_view text) {
    std::string utf8(text.size() * 3, '\0');
    utf8.resize(static_cast<size_t>(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                                        utf8.data(), static_cast<int>(utf8.size()), nullptr, nullptr)));
    return utf8;
}

std::error_code windows_error(DWORD number) {
    static const WindowsCategory category;
    return {static_cast<int>(number), category};
}

std::string decode_child_line(std::string_view line, UINT ansi, UINT oem) {
    if (line.empty() || MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, line.data(), static_cast<int>(line.size()),
                                            nullptr, 0) > 0) {
        return std::string(line);
    }
    const auto letters = [](const std::wstring& text) {
        return std::count_if(text.begin(), text.end(), [](wchar_t c) { return IsCharAlphaW(c) != 0; });
    };
    const auto as_ansi = widen(line, ansi);
    const auto as_oem = widen(line, oem);
    return narrow(letters(as_oem) > letters(as_ansi) ? as_oem : as_ansi);
}

}  // namespace tensorup
