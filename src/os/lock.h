#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "os/files.h"

namespace tensorup {

/// An exclusive lock between processes, which the system lets go of when its holder dies.
class FileLock {
  public:
    /// Makes the file and its folders, and waits until the lock is free or Ctrl-C comes. `on_wait` is called once if
    /// there is a wait.
    static Result<FileLock> acquire(const fs::path& file, const std::function<void()>& on_wait);

    FileLock(FileLock&& other) noexcept : handle_(std::exchange(other.handle_, -1)), file_(std::move(other.file_)) {}
    FileLock& operator=(FileLock&&) = delete;
    ~FileLock() { release(); }

    /// Lets go and leaves no file. Those who wait start again on a new one.
    void remove();

  private:
    FileLock(intptr_t handle, fs::path file) : handle_(handle), file_(std::move(file)) {}

    void release();

    intptr_t handle_;
    fs::path file_;
};

}  // namespace tensorup
