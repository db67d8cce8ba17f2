#pragma once

#include "diagnose/diagnosis.h"
#include "env/loader/process_model.h"

// The parts of take_snapshot; private to this folder.

namespace tensorup {

PackageFacts read_package(const Distribution& distribution, const PythonEnvironment& env);
InterpreterFacts read_interpreter(const PythonEnvironment& env, const Catalog& catalog);
std::vector<Shadow> read_shadows(const PythonEnvironment& env, const Catalog& catalog);
FileFacts read_files(const PythonEnvironment& env);
DependencyFacts read_dependencies(const PythonEnvironment& env, const PackageFacts& tensorflow, const Catalog& catalog);
std::optional<LibraryFacts> read_libraries(const LoaderInputs& inputs);
GpuFacts read_gpu(ProcessModel& process, const LoaderInputs& inputs);

/// Those since the last call.
std::vector<LibraryFailure> read_failures(Loader& loader, const LoaderInputs& inputs);

}  // namespace tensorup
