#include "env/install/installer_caches.h"

#include "os/entries.h"
#include "os/secrets.h"
#include "os/system.h"

namespace tensorup {

Result<bool> prepare_installer_caches(const Steps& steps) {
    const auto ours = cache_folder() / "uv";
    const auto uvs = variable("UV_CACHE_DIR") ? to_path(*variable("UV_CACHE_DIR")) : ours;
    const bool is_empty = list_folder(uvs).empty();
    const auto mark = ours / copies_only_mark;
    if (is_empty && uvs == ours && calls(steps, "uv")) {
        TRY(write_file(mark, ""));
    }
    if (!secret_variables().empty()) {
        for (const auto& cache : {ours, cache_folder() / "pip"}) {
            TRY(make_folders(cache));
            make_private(cache);
        }
    }
    return calls(steps, "uv") && !is_empty && !(uvs == ours && is_file(mark));
}

}  // namespace tensorup
