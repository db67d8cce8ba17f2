#pragma once

#include <memory>

#include "messages/os.h"
#include "os/files.h"

namespace tensorup {

/// A file's bytes, which are read from the disk only where they are looked at. Copies share them.
class MappedFile {
  public:
    /// Fails with bad-input for what is not a regular file that can be read.
    static Result<MappedFile> open(const fs::path& file);

    std::string_view bytes() const { return {start_.get(), size_}; }

  private:
    static Finding unreadable(const fs::path& file, std::error_code code) {
        return error(Cause::bad_input, msg::os::cannot_read({.path = to_utf8(file), .reason = code.message()}));
    }

    std::shared_ptr<const char> start_;
    size_t size_ = 0;
};

}  // namespace tensorup
