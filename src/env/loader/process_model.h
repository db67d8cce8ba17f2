#pragma once

#include "diagnose/diagnosis.h"
#include "env/loader/dll_search.h"
#include "env/loader/elf_search.h"
#include "env/snapshot/python_environment.h"

namespace tensorup {

struct LoaderInputs {
    const PythonEnvironment& env;
    const TensorflowBuild& build;
    const Machine& machine;
    const DiagnoseOptions& options;
    const Catalog& catalog;
};

/// The libraries that Python would load on the way to a working TensorFlow.
class ProcessModel {
  public:
    /// Loads the interpreter, NumPy and TensorFlow.
    explicit ProcessModel(const LoaderInputs& inputs);

    ProcessModel(const ProcessModel&) = delete;
    ProcessModel& operator=(const ProcessModel&) = delete;

    /// Null when the package has no such module, or it cannot be loaded.
    const Library* main_module() const { return main_; }

    /// Whether there was a module to load.
    bool has_native_code() const { return has_native_code_; }

    /// As TensorFlow does when it looks for a GPU, or `requester` if that is given.
    const Library* open_by_name(const std::string& name, const Library* requester = nullptr);

    /// Folders laid out like a CUDA toolkit that tensorup's hook brings in; none where there is no hook.
    const std::vector<fs::path>& hook_roots() const { return hook_roots_; }

    Loader loader;

  private:
    void start_on_linux();
    void start_on_windows();
    const Library* import_extension(const fs::path& file);
    void use_search(DllSearch::Order order, const fs::path& own = {});

    const LoaderInputs& inputs_;
    ElfSearch elf_;
    WindowsPlaces places_;
    std::deque<DllSearch> searches_;
    std::vector<fs::path> hook_roots_;
    std::vector<fs::path> hook_folders_;
    const Library* python_ = nullptr;
    const Library* main_ = nullptr;
    bool has_native_code_ = false;
};

}  // namespace tensorup
