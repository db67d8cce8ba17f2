#pragma once

#include "os/system.h"
#include "os/win32.h"
#include "support/support.h"

namespace tensorup {

/// A Windows with nothing installed. For this process alone, HKLM and HKCU are empty keys below the real HKCU, and the
/// variables that name standard folders point into the test's folder.
class BareWindows : public FolderTest {
  protected:
    BareWindows() {
        const auto key = [&](const wchar_t* name) {
            HKEY made = nullptr;
            EXPECT_EQ(RegCreateKeyExW(HKEY_CURRENT_USER, (scratch_key_ + name).c_str(), 0, nullptr, 0, KEY_ALL_ACCESS,
                                      nullptr, &made, nullptr),
                      0);
            return made;
        };
        machine_ = key(L"\\machine");
        user_ = key(L"\\user");
        RegOverridePredefKey(HKEY_LOCAL_MACHINE, machine_);
        RegOverridePredefKey(HKEY_CURRENT_USER, user_);
        for (const auto& [name, value] : variables_) {
            SetEnvironmentVariableW(widen(name).c_str(), name == "SYSTEMROOT" ? widen(value).c_str() : nullptr);
        }
        for (const char* name : {"ProgramFiles", "ProgramFiles(x86)", "ProgramData", "LOCALAPPDATA", "APPDATA",
                                 "USERPROFILE", "SystemDrive"}) {
            set(name, at(name));
        }
    }

    ~BareWindows() override {
        for (const auto& [name, value] : all_variables()) {
            SetEnvironmentVariableW(widen(name).c_str(), nullptr);
        }
        for (const auto& [name, value] : variables_) {
            set(name, value);
        }
        RegOverridePredefKey(HKEY_LOCAL_MACHINE, nullptr);
        RegOverridePredefKey(HKEY_CURRENT_USER, nullptr);
        RegCloseKey(machine_);
        RegCloseKey(user_);
        RegDeleteTreeW(HKEY_CURRENT_USER, scratch_key_.c_str());
    }

    /// The whole path of `name` in the test's folder.
    std::string at(const std::string& name) const { return to_utf8(absolute_path(folder() / to_path(name))); }

    static void set(const std::string& name, const std::string& value) {
        SetEnvironmentVariableW(widen(name).c_str(), widen(value).c_str());
    }

    void put(const std::string& key, const std::string& name, const std::string& text, DWORD type = REG_SZ) const {
        const auto wide = widen(text);
        put_bytes(key, name, type, wide.c_str(), (wide.size() + 1) * sizeof(wchar_t));
    }

    void put(const std::string& key, const std::string& name, DWORD number) const {
        put_bytes(key, name, REG_DWORD, &number, sizeof number);
    }

  private:
    void put_bytes(const std::string& key, const std::string& name, DWORD type, const void* data, size_t size) const {
        EXPECT_EQ(RegSetKeyValueW(key.starts_with("HKCU") ? user_ : machine_, widen(key.substr(5)).c_str(),
                                  widen(name).c_str(), type, data, static_cast<DWORD>(size)),
                  0);
    }

    std::wstring scratch_key_ = L"Software\\" + folder().filename().native();
    std::map<std::string, std::string> variables_ = all_variables();
    HKEY machine_ = nullptr;
    HKEY user_ = nullptr;
};

}  // namespace tensorup
