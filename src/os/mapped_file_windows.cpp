#include "os/entries.h"
#include "os/mapped_file.h"
#include "os/win32.h"

namespace tensorup {

Result<MappedFile> MappedFile::open(const fs::path& file) {
    const auto handle = own_handle(CreateFileW(for_system(file).c_str(), GENERIC_READ,
                                               FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                               OPEN_EXISTING, 0, nullptr));
    LARGE_INTEGER size{};
    if (!handle || GetFileSizeEx(handle.get(), &size) == 0) {
        return fail(unreadable(file, windows_error()));
    }
    MappedFile mapped;
    if (size.QuadPart > 0) {
        const auto mapping = own_handle(CreateFileMappingW(handle.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
        const void* start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
        if (start == nullptr) {
            return fail(unreadable(file, windows_error()));
        }
        mapped.start_ = {static_cast<const char*>(start), UnmapViewOfFile};
        mapped.size_ = static_cast<size_t>(size.QuadPart);
    }
    return mapped;
}

}  // namespace tensorup
