#include <dlfcn.h>

#include "os/library.h"

namespace tensorup {

DriverLibrary::DriverLibrary(Kind kind)
    : handle_(dlopen(kind == Kind::cuda ? "libcuda.so.1" : "libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL)) {}

void* DriverLibrary::address(const char* name) const {
    return handle_ != nullptr ? dlsym(handle_, name) : nullptr;
}

}  // namespace tensorup
