#include "python/layout.h"

namespace tensorup {

std::string Layout::path(const Strings& parts) const {
    const std::string separator = os == Os::windows ? "\\" : "/";
    return root + separator + join(parts, separator);
}

std::string Layout::python() const {
    if (os == Os::windows) {
        return conda ? path({"python.exe"}) : path({"Scripts", "python.exe"});
    }
    return path({"bin", "python"});
}

std::string Layout::site_packages(const Version& python) const {
    return os == Os::windows ? path({"Lib", "site-packages"})
                             : path({"lib", "python" + python.series().text(), "site-packages"});
}

}  // namespace tensorup
