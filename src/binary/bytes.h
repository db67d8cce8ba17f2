#pragma once

#include <cstdint>
#include <cstring>

#include "base/result.h"
#include "messages/binary.h"

namespace tensorup {

/// Thrown within src/binary alone. `reading` turns it into a finding.
struct Malformed {
    Text why;
};

/// A stretch of a file. Every look into it is checked, and throws Malformed, naming the part, when it goes past the
/// end.
class Bytes {
  public:
    Bytes() = default;
    explicit Bytes(std::string_view data, const char* part = "header") : data_(data), part_(part) {}

    std::string_view view() const { return data_; }
    uint64_t size() const { return data_.size(); }

    Bytes part(uint64_t offset, uint64_t size, const char* name) const {
        check(offset, size, name);
        return Bytes(data_.substr(offset, size), name);
    }

    Bytes from(uint64_t offset, const char* name) const {
        return part(offset, size() - std::min(offset, size()), name);
    }

    /// `count` entries of `each` bytes.
    Bytes table(uint64_t offset, uint32_t count, uint32_t each, const char* name) const {
        return part(offset, uint64_t{count} * each, name);
    }

    /// Little-endian.
    template <class Number>
    Number at(uint64_t offset) const {
        check(offset, sizeof(Number), part_);
        Number number;
        std::memcpy(&number, data_.data() + offset, sizeof number);
        return number;
    }

    /// Up to a zero byte, which must come within 32 KB.
    std::string_view text_at(uint64_t offset) const {
        const auto rest = from(offset, part_).data_.substr(0, 1U << 15U);
        const auto end = rest.find('\0');
        if (end == std::string_view::npos) {
            throw Malformed{msg::binary::endless_name({.part = part_})};
        }
        return rest.substr(0, end);
    }

  private:
    void check(uint64_t offset, uint64_t size, const char* name) const {
        if (offset > data_.size() || size > data_.size() - offset) {
            cut_short(name);
        }
    }

    [[noreturn, gnu::noinline]] static void cut_short(const char* name) {
        throw Malformed{msg::binary::cut_short({.part = name})};
    }

    std::string_view data_;
    const char* part_ = "header";
};

/// Refuses a count that no real file comes near, so that a damaged one cannot cost much time or memory.
inline void limit_count(uint64_t count, uint64_t limit, const char* part) {
    if (count > limit) {
        throw Malformed{msg::binary::too_many({.limit = limit, .part = part})};
    }
}

/// What `read` gives, or bad-input with the name of the file and what is wrong in it.
template <class Read>
auto reading(const std::string& name, Read read) -> Result<decltype(read())> {
    try {
        return read();
    } catch (const Malformed& problem) {
        return fail(Cause::bad_input, msg::binary::malformed({.file = name, .why = problem.why}));
    }
}

}  // namespace tensorup
