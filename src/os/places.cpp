#include "os/places.h"

#include "base/strings.h"
#include "os/system.h"

namespace tensorup {

std::vector<fs::path> conda_prefixes(std::vector<fs::path> roots) {
    const auto settings = home_folder() / ".conda";
    roots.push_back(settings);
    if (const auto root = variable("MAMBA_ROOT_PREFIX")) {
        roots.push_back(to_path(*root));
    }
    auto prefixes = roots;
    for (const auto& root : roots) {
        append(prefixes, list_folder(root / "envs"));
    }
    for (const auto& line : split(read_text(settings / "environments.txt", 1U << 20U).value_or(""), "\r\n")) {
        prefixes.push_back(to_path(line));
    }
    return prefixes;
}

fs::path uv_python_folder() {
    const auto chosen = variable("UV_PYTHON_INSTALL_DIR");
    return chosen ? to_path(*chosen) : uv_data_folder() / "python";
}

}  // namespace tensorup
