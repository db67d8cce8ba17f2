#pragma once

#include "base/result.h"
#include "base/strings.h"

namespace tensorup {

/// Features are spelled as in /proc/cpuinfo.
struct InstructionUse {
    /// What it cannot run without, beyond baseline x86-64.
    Strings required;
    /// What it holds code for, with no sign that it needs it: presumably chosen at run time.
    Strings dispatched;
    /// Why `required` is believed.
    std::vector<Text> evidence;
};

/// For an x86-64 ELF or PE file; nothing for another architecture. It samples, and takes a fraction of a second at any
/// size. What the evidence leaves open is not required. Fails with bad-input. May be called from several threads.
Result<InstructionUse> instruction_use(std::string_view bytes, const std::string& name);

/// The part of that which is required and not among `cpu_features`, with its evidence; `dispatched` stays empty.
/// Several times quicker for a processor with AVX2.
Result<InstructionUse> instructions_beyond(const Strings& cpu_features, std::string_view bytes,
                                           const std::string& name);

}  // namespace tensorup
