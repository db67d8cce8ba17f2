#include "os/library.h"
#include "os/registry.h"
#include "os/win32.h"

namespace tensorup {

DriverLibrary::DriverLibrary(Kind kind) {
    SetDllDirectoryW(L"");  // Takes the current folder out of the search.
    handle_ = LoadLibraryW(kind == Kind::cuda ? L"nvcuda.dll" : L"nvml.dll");
    // Where drivers kept it until 2019.
    if (const auto programs = folder_variable("ProgramFiles");
        !is_loaded() && kind != Kind::cuda && !programs.empty()) {
        handle_ = LoadLibraryW((programs / R"(NVIDIA Corporation\NVSMI\nvml.dll)").c_str());
    }
}

void* DriverLibrary::address(const char* name) const {
    return handle_ != nullptr ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name)) : nullptr;
}

}  // namespace tensorup
