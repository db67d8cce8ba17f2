#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorup {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);

/// Splits at any of `separators`. The pieces are trimmed, and empty ones dropped.
Strings split(std::string_view text, std::string_view separators);

/// Splits at LF, CRLF or CR, keeping blank lines so that the index gives the line number.
Strings split_lines(std::string_view text);

/// The whole of `text` as a number, or nothing.
std::optional<long long> parse_integer(std::string_view text, int base = 10);

std::string to_hexadecimal(std::string_view bytes);

inline bool is_ascii(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 128; });
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

inline bool starts_with_any(std::string_view text, const Strings& starts) {
    return std::any_of(starts.begin(), starts.end(), [&](const std::string& start) { return text.starts_with(start); });
}

template <class Container, class Value>
bool has(const Container& values, const Value& value) {
    return std::find(values.begin(), values.end(), value) != values.end();
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

template <class T, class U>
void append(std::vector<T>& to, const std::optional<U>& more) {
    if (more) {
        to.emplace_back(*more);
    }
}

}  // namespace tensorup
