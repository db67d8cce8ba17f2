#pragma once

#include "catalog/data_files.h"

namespace tensorup {

/// The message texts of data/messages, which turn a Text into words.
class Messages {
  public:
    static Result<Messages> load(const FileTable& files);

    /// Always valid UTF-8. A parameter's value is never searched for further parameters.
    std::string render(const Text& text) const;

  private:
    std::map<std::string, std::string, std::less<>> patterns_;
};

}  // namespace tensorup
