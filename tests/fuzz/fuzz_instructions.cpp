// A libFuzzer target for the search for required instructions. An input is a whole ELF or PE file.

#include <cstdint>
#include <cstdlib>

#include "binary/instructions.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (const auto use = tensorup::instruction_use({reinterpret_cast<const char*>(data), size}, "")) {
        const auto is_required = [&](const std::string& feature) { return tensorup::has(use->required, feature); };
        if (use->required.empty() != use->evidence.empty() ||
            std::any_of(use->dispatched.begin(), use->dispatched.end(), is_required)) {
            std::abort();
        }
    }
    return 0;
}
