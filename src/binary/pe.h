#pragma once

#include "binary/binary.h"
#include "binary/bytes.h"

namespace tensorup {

/// A PE file's tables. Addresses are relative to where it is loaded. Everything here throws Malformed.
class PeFile {
  public:
    struct Section {
        std::string_view name;
        uint32_t flags = 0;
        uint64_t address = 0;
        Bytes bytes;
    };

    enum class Directory { exports = 0, imports = 1, resources = 2, exceptions = 3, tls = 9, delayed_imports = 13 };

    static constexpr uint32_t executable = 0x20000000;

    explicit PeFile(std::string_view file);

    const std::string& arch() const { return arch_; }
    const std::vector<Section>& sections() const { return sections_; }
    uint64_t image_base() const { return wide_ ? optional_.at<uint64_t>(24) : optional_.at<uint32_t>(28); }
    uint64_t entry_point() const { return optional_.at<uint32_t>(16); }

    /// Its address and size; zeros when the file has none.
    std::pair<uint32_t, uint32_t> directory(Directory which) const;

    /// From an address to the end of its section.
    Bytes at_address(uint64_t address, const char* part) const;

    Binary describe() const;
    Strings missing_exports(const Strings& symbols) const;

  private:
    void add_imports(bool delayed, std::vector<Import>& imports) const;
    std::optional<Version> file_version() const;

    Bytes optional_;
    bool wide_ = true;
    std::string arch_;
    std::vector<Section> sections_;
};

}  // namespace tensorup
