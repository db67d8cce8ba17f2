#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/mapped_file.h"

namespace tensorup {

Result<MappedFile> MappedFile::open(const fs::path& file) {
    // Opening a named pipe would otherwise wait for a writer.
    const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return fail(unreadable(file, {errno, std::generic_category()}));
    }
    MappedFile mapped;
    struct stat facts {};
    int problem = 0;
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        problem = S_ISDIR(facts.st_mode) ? EISDIR : ESPIPE;
    } else if (const auto size = static_cast<size_t>(facts.st_size); size > 0) {
        void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (start == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr)
            problem = errno;
        } else {
            mapped.start_ = {static_cast<const char*>(start), [=](const char*) { munmap(start, size); }};
            mapped.size_ = size;
        }
    }
    close(descriptor);
    if (problem != 0) {
        return fail(unreadable(file, {problem, std::generic_category()}));
    }
    return mapped;
}

}  // namespace tensorup
