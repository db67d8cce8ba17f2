#pragma once

#include "os/input.h"

namespace tensorup {

/// If `head`, which was read from `input`, starts as gzip, xz, zstd or bzip2: takes it, and makes `input` give the
/// decompressed bytes from the start. Where those end too early, it sets `cut_short`, which must outlive it.
void decompress_if_needed(Input& input, std::string& head, bool& cut_short);

}  // namespace tensorup
