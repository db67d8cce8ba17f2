// A libFuzzer target for all that reads a log. With FUZZ_SEEDS=DIR, it first writes the rules' examples there.

#include <cstdint>
#include <cstdlib>

#include "logs/explain.h"
#include "logs/literals.h"

namespace tensorup {
namespace {

const Catalog& catalog() {
    static const auto loaded = Catalog::load(embedded_files()).value();
    return loaded;
}

const RuleBook& rules() {
    static const auto book = RuleBook::load(catalog().rule_files, true).value();
    return *book;
}

void fuzz(std::string_view bytes) {
    required_literals(bytes);
    const auto explanation = explain(memory_input(bytes), {}, rules(), catalog());
    bool sound = explanation ? !explanation->findings().empty() : explanation.error().cause == Cause::bad_input;
    for (const auto& finding : explanation ? explanation->findings() : Findings()) {
        for (const auto& evidence : finding.evidence) {
            sound = sound && evidence.line.value_or(1) >= 1 && evidence.line.value_or(0) <= explanation->lines;
        }
    }
    if (!sound) {
        std::abort();
    }
}

}  // namespace
}  // namespace tensorup

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    using namespace tensorup;
    const char* folder = std::getenv("FUZZ_SEEDS");
    for (const auto& rule : rules().data.rules) {
        if (folder != nullptr && !write_file(to_path(folder) / rule.id, join(rule.examples, "\n"))) {
            std::abort();
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    tensorup::fuzz({reinterpret_cast<const char*>(data), size});
    return 0;
}
