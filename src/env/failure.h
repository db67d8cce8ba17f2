#pragma once

#include "catalog/catalog.h"
#include "os/process.h"

namespace tensorup {

/// What tensorup was doing when a child failed. The log rules know it as the clue `own_install`, and so on.
enum class During {
    install,  ///< uv, pip or micromamba failed.
    build,    ///< A step of a source build failed.
    import,   ///< TensorFlow failed on import or on the CPU.
    no_gpu,   ///< It ran, but listed no GPU.
    gpu,      ///< It failed while using one.
};

/// The first thing that the log rules make of `output`. Where they could only guess, its cause is unknown.
std::optional<Finding> recognise(std::string_view output, During during, const Catalog& catalog);

/// Why a child failed at `task`: by its output, else by how it ended, else unknown with its last lines.
Finding explain_failure(const Outcome& outcome, const Text& task, During during, const Catalog& catalog);

}  // namespace tensorup
