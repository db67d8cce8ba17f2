#include "download/distdir.h"

#include <set>

#include "download/archive.h"
#include "os/entries.h"
#include "os/system.h"

namespace tensorup {

Result<std::vector<fs::path>> fill_distdir(const DownloadCache& cache, const std::vector<Archive>& archives,
                                           const fs::path& folder) {
    const auto numbered = [&](size_t number) {
        return number == 1 ? folder : folder / ("more-" + std::to_string(number));
    };
    std::set<std::pair<std::string, std::string>> named;
    for (const auto& archive : archives) {
        for (const auto& url : archive.urls) {
            named.emplace(file_name_of(url.substr(0, url.find_first_of("?#"))), archive.sha256);
        }
    }
    for (const auto& [name, hash] : named) {
        const auto parts = safe_parts(name, host_os());
        for (size_t number = 1; parts && !parts->empty(); ++number) {
            const auto file = numbered(number) / to_path(name);
            if (!path_exists(file)) {
                TRY(link_or_copy(cache.file(hash), file));
            }
            if (look_at(file).size == look_at(cache.file(hash)).size && sha256_of_file(file) == hash) {
                break;
            }
        }
    }
    std::vector<fs::path> folders;
    for (size_t number = 1; !list_folder(numbered(number)).empty(); ++number) {
        folders.push_back(numbered(number));
    }
    return folders;
}

Strings canonical_ids(const Archive& archive) {
    Strings ids = {join(archive.urls, " ")};
    if (!archive.canonical_id.empty()) {
        ids.push_back(archive.canonical_id);
    }
    return ids;
}

}  // namespace tensorup
