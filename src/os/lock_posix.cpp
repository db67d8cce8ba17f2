#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>
#include <utility>

#include "messages/os.h"
#include "os/lock.h"
#include "os/process.h"

namespace tensorup {
namespace {

bool still_named(int descriptor, const fs::path& file) {
    struct stat held {};
    struct stat named {};
    return fstat(descriptor, &held) == 0 && stat(file.c_str(), &named) == 0 && held.st_ino == named.st_ino &&
           held.st_dev == named.st_dev;
}

}  // namespace

Result<FileLock> FileLock::acquire(const fs::path& file, const std::function<void()>& on_wait) {
    for (bool waited = false; !was_interrupted();) {
        TRY(make_folders(file.parent_path()));
        const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno != ENOENT) {
            return fail(file_error(file, {errno, std::generic_category()}));
        }
        FileLock lock(descriptor, file);
        // Some cluster file systems have no locks at all. Going on without one beats never installing there.
        const bool held = descriptor >= 0 && (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno == ENOSYS ||
                                              errno == ENOLCK || errno == EOPNOTSUPP);
        if (held && still_named(descriptor, file)) {
            return lock;
        }
        if (!std::exchange(waited, true)) {
            on_wait();
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return fail(Cause::interrupted, msg::os::interrupted());
}

void FileLock::remove() {
    unlink(file_.c_str());
    release();
}

void FileLock::release() {
    if (handle_ >= 0) {
        close(static_cast<int>(std::exchange(handle_, -1)));
    }
}

}  // namespace tensorup
