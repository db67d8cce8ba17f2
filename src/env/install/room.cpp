#include "env/install/room.h"

#include "messages/advice.h"
#include "messages/install.h"
#include "os/system.h"

namespace tensorup {
namespace {

// The newest release unpacks to about four times its download.
constexpr long long unpacked_per_download = 4;
// Windows allows 259 characters, and the wheels' longest paths take 170 after \Lib\site-packages\ has taken 19.
constexpr size_t longest_windows_root = 70;

}  // namespace

Findings check_room(const Plan& plan, const fs::path& root, const Machine& here) {
    Findings findings;
    const auto needed = plan.download_megabytes * unpacked_per_download;
    for (const auto& place : {root, cache_folder()}) {
        if (const auto free = free_megabytes(place); free && *free < needed) {
            findings.push_back(
                warning(Cause::disk_full,
                        msg::install::little_space({.free = *free, .needed = needed, .path = to_utf8(place)})));
        }
    }
    if (const auto length = root.native().size(); here.windows.long_paths == false && length > longest_windows_root) {
        findings.push_back(
            warning(Cause::long_path, msg::install::long_path({.length = length, .limit = longest_windows_root}))
                .with_fix(msg::advice::long_path_fix()));
    }
    return findings;
}

}  // namespace tensorup
