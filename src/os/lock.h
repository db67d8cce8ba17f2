#pragma once

#include <cstdint>
#include <functional>

#include "os/files.h"

namespace tensorup {

/// An exclusive lock between processes, which the system lets go of when its holder dies.
class FileLock {
  public:
    /// Makes the file and its folders, and waits until the lock is free or Ctrl-C comes. `on_wait` is called once if
    /// there is a wait. The holder may remove the file: those who wait then start again on a new one.
    static Result<FileLock> acquire(const fs::path& file, const std::function<void()>& on_wait);

    FileLock(FileLock&& other) noexcept;
    FileLock& operator=(FileLock&&) = delete;
    ~FileLock();

  private:
    explicit FileLock(intptr_t handle) : handle_(handle) {}

    intptr_t handle_;
};

}  // namespace tensorup
