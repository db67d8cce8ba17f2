#pragma once

#include <functional>

#include "base/range.h"
#include "base/strings.h"

namespace tensorup {

/// The words that a name stands for; none when it is not set.
using Lookup = std::function<Strings(const std::string& name)>;

/// One entry of a `when`, in a recipe or a log rule. docs/catalog.md gives the syntax.
class Condition {
  public:
    static std::optional<Condition> parse(std::string_view text);

    bool holds(const Lookup& lookup) const;

    /// All that it refers to.
    Strings names() const;

  private:
    enum class Test { is_set, has_word, equals, is_typo_of, in_range };

    struct Choice {
        bool negated = false;
        std::string name;
        Test test = Test::is_set;
        /// With a leading $, another name.
        std::string operand;
        Range range;

        bool matches(const Lookup& lookup) const;
    };

    std::vector<Choice> choices_;
};

using Conditions = std::vector<Condition>;

bool all_hold(const Conditions& conditions, const Lookup& lookup);

}  // namespace tensorup
