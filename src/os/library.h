#pragma once

namespace tensorup {

/// One of the NVIDIA driver's libraries, found as TensorFlow would find it. It stays loaded: use it only in a process
/// that may crash.
class DriverLibrary {
  public:
    enum class Kind { management, cuda };

    explicit DriverLibrary(Kind kind);

    bool is_loaded() const { return handle_ != nullptr; }

    /// Calls one of its functions, which all return 0 for success; -1 when there is none of that name.
    template <class... Arguments>
    int call(const char* name, Arguments... arguments) const {
        auto* function = reinterpret_cast<int (*)(Arguments...)>(address(name));
        return function != nullptr ? function(arguments...) : -1;
    }

  private:
    void* address(const char* name) const;

    void* handle_;
};

}  // namespace tensorup
