#include "base/cause.h"

#include "base/strings.h"

#define TENSORUP_QUOTE(...) #__VA_ARGS__
#define TENSORUP_EXPAND_AND_QUOTE(...) TENSORUP_QUOTE(__VA_ARGS__)

namespace tensorup {
namespace {

const Strings& cause_names() {
    static const auto names = split(replace_all(TENSORUP_EXPAND_AND_QUOTE(TENSORUP_CAUSES), "_", "-"), ",");
    return names;
}

}  // namespace

const std::string& cause_name(Cause cause) {
    return cause_names().at(static_cast<size_t>(cause));
}

std::optional<Cause> parse_cause(std::string_view name) {
    const auto found = std::find(cause_names().begin(), cause_names().end(), name);
    if (found == cause_names().end()) {
        return std::nullopt;
    }
    return static_cast<Cause>(found - cause_names().begin());
}

bool is_driver_fault(Cause cause) {
    return cause == Cause::driver_missing || cause == Cause::driver_too_old || cause == Cause::driver_mismatch;
}

bool is_cuda_fault(Cause cause) {
    return cause == Cause::cuda_config || cause == Cause::cuda_library_missing || cause == Cause::cuda_tools_missing ||
           cause == Cause::cudnn_missing || cause == Cause::cudnn_version;
}

bool is_download_fault(Cause cause) {
    return cause == Cause::download_failed || cause == Cause::checksum_mismatch;
}

}  // namespace tensorup
