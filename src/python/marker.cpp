#include "python/marker.h"

#include <map>

#include "base/range.h"
#include "base/strings.h"

namespace tensorup {
namespace {

constexpr int deepest_marker = 32;

std::map<std::string, std::string> marker_values(Os os, const Version& python) {
    const bool windows = os == Os::windows;
    const auto full = python.first(3).text();
    return {{"python_version", python.series().text()},
            {"python_full_version", full},
            {"implementation_version", full},
            {"os_name", windows ? "nt" : "posix"},
            {"sys_platform", windows ? "win32" : "linux"},
            {"platform_system", windows ? "Windows" : "Linux"},
            {"platform_machine", windows ? "AMD64" : "x86_64"},
            {"platform_python_implementation", "CPython"},
            {"python_implementation", "CPython"},
            {"implementation_name", "cpython"},
            {"platform_release", ""},
            {"platform_version", ""},
            {"extra", ""}};
}

std::optional<bool> compare(const std::string& left, const std::string& sign, const std::string& right) {
    if (sign == "in" || sign == "not in") {
        return contains(right, left) == (sign == "in");
    }
    const auto version = Version::parse(left);
    if (const auto range = Range::parse(sign + right); version && range && !range->is_any()) {
        return range->contains(*version);
    }
    const std::map<std::string, bool> answers = {{"==", left == right}, {"===", left == right}, {"!=", left != right},
                                                 {"<", left < right},   {"<=", left <= right},  {">", left > right},
                                                 {">=", left >= right}, {"~=", left == right}};
    return answers.contains(sign) ? std::optional(answers.at(sign)) : std::nullopt;
}

class MarkerReader {
  public:
    MarkerReader(std::string_view text, Os os, const Version& python)
        : rest_(text), values_(marker_values(os, python)) {}

    std::optional<bool> evaluate() {
        const bool value = any_of(0);
        return valid_ && trim(rest_).empty() ? std::optional(value) : std::nullopt;
    }

  private:
    bool take(std::string_view token) {
        rest_ = trim(rest_);
        const bool found = valid_ && rest_.starts_with(token);
        rest_.remove_prefix(found ? token.size() : 0);
        return found;
    }

    std::string take_run(std::string_view characters) {
        rest_ = trim(rest_);
        std::string run(rest_.substr(0, rest_.find_first_not_of(characters)));
        rest_.remove_prefix(run.size());
        return run;
    }

    bool any_of(int depth) {
        bool value = all_of(depth);
        while (take("or")) {
            value = all_of(depth) || value;
        }
        return value;
    }

    bool all_of(int depth) {
        bool value = term(depth);
        while (take("and")) {
            value = term(depth) && value;
        }
        return value;
    }

    bool term(int depth) {
        valid_ = valid_ && depth <= deepest_marker;
        if (take("(")) {
            const bool value = any_of(depth + 1);
            valid_ = take(")");
            return value;
        }
        const auto left = operand();
        const bool negated = take("not");
        const auto sign = take("in") ? "in" : take_run("<>=!~");
        const auto answer = compare(left, (negated ? "not " : "") + sign, operand());
        valid_ = valid_ && answer.has_value();
        return answer.value_or(false);
    }

    std::string operand() {
        for (const std::string_view quote : {"'", "\""}) {
            if (take(quote)) {
                std::string text(rest_.substr(0, rest_.find(quote)));
                rest_.remove_prefix(text.size());
                valid_ = take(quote);
                return text;
            }
        }
        const auto found = values_.find(replace_all(take_run("abcdefghijklmnopqrstuvwxyz_."), ".", "_"));
        valid_ = valid_ && found != values_.end();
        return valid_ ? found->second : "";
    }

    std::string_view rest_;
    std::map<std::string, std::string> values_;
    bool valid_ = true;
};

}  // namespace

std::optional<bool> marker_holds(std::string_view marker, Os os, const Version& python) {
    return trim(marker).empty() ? true : MarkerReader(marker, os, python).evaluate();
}

}  // namespace tensorup
