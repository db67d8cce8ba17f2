#pragma once

// Before the definition, so that no Result can be dropped unnoticed.
namespace tl {
template <class T, class E>
class [[nodiscard]] expected;
}

#include <tl/expected.hpp>

#include <tuple>
#include "base/finding.h"

namespace tensorup {

/// A value, or the finding that says why there is none. This is the only way a call across layers fails.
template <class T = void>
using Result = tl::expected<T, Finding>;

inline tl::unexpected<Finding> fail(Finding finding) {
    return tl::unexpected<Finding>(std::move(finding));
}

inline tl::unexpected<Finding> fail(Cause cause, Text summary) {
    return fail(error(cause, std::move(summary)));
}

}  // namespace tensorup

/// Returns the failure of a Result from the calling function, and goes on when it holds a value.
#define TRY(result)                                 \
    do {                                            \
        if (const auto& tried = (result); !tried) { \
            return ::tensorup::fail(tried.error()); \
        }                                           \
    } while (false)
