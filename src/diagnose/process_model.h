#pragma once

#include "diagnose/checks.h"
#include "diagnose/dll_search.h"
#include "diagnose/elf_search.h"

namespace tensorup {

/// The libraries that Python would load on the way to a working TensorFlow.
class ProcessModel {
  public:
    /// Loads the interpreter, NumPy and TensorFlow.
    explicit ProcessModel(const Examination& exam);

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

    const Examination& exam_;
    ElfSearch elf_;
    WindowsPlaces places_;
    std::deque<DllSearch> searches_;
    std::vector<fs::path> hook_roots_;
    std::vector<fs::path> hook_folders_;
    const Library* python_ = nullptr;
    const Library* main_ = nullptr;
    bool has_native_code_ = false;
};

/// What it means when this library is missing.
std::string cause_of_missing(const std::string& library, const Catalog& catalog);

/// One finding for each cause, in the order that they were met. `stops` says what they keep from working.
Findings explain_load_failures(const std::vector<LoadFailure>& failures, const Text& stops, const Examination& exam);

/// The instructions that the loaded libraries require, against the CPU.
Findings check_instructions(const ProcessModel& process, const Examination& exam);

/// The driver, the CUDA libraries, GPU code, and ptxas. Nothing when no GPU is in question.
std::optional<Findings> check_gpu(ProcessModel& process, const Examination& exam);

}  // namespace tensorup
