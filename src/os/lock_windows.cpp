// The lock is a file that is open with no sharing, and that Windows deletes when it is closed or its holder dies.

#include <utility>

#include "messages/os.h"
#include "os/entries.h"
#include "os/lock.h"
#include "os/process.h"
#include "os/win32.h"

namespace tensorup {

Result<FileLock> FileLock::acquire(const fs::path& file, const std::function<void()>& on_wait) {
    bool waited = false;
    for (int refusals = 0; !was_interrupted(); Sleep(50)) {
        TRY(make_folders(file.parent_path()));
        auto handle = own_handle(CreateFileW(for_system(file).c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                                             OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr));
        const DWORD reason = GetLastError();
        if (handle) {
            return FileLock(reinterpret_cast<intptr_t>(handle.release()), file);
        }
        // A file or folder that is just being deleted is refused too, for a moment.
        refusals = reason == ERROR_SHARING_VIOLATION ? 0 : refusals + 1;
        if (refusals > 10) {
            return fail(file_error(file, windows_error(reason)));
        }
        if (refusals == 0 && !std::exchange(waited, true)) {
            on_wait();
        }
    }
    return fail(Cause::interrupted, msg::os::interrupted());
}

void FileLock::remove() {
    release();
}

void FileLock::release() {
    if (handle_ != -1) {
        CloseHandle(reinterpret_cast<HANDLE>(std::exchange(handle_, -1)));  // NOLINT(performance-no-int-to-ptr)
    }
}

}  // namespace tensorup
