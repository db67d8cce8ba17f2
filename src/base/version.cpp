#include "base/version.h"

#include <array>
#include <stdexcept>

#include "base/strings.h"

namespace tensorup {
namespace {

constexpr size_t longest_version = 128;

/// Takes up to 15 leading digits off `text`.
std::optional<long long> take_number(std::string_view& text) {
    const auto length = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto value = length <= 15 ? parse_integer(text.substr(0, length)) : std::nullopt;
    if (value) {
        text.remove_prefix(length);
    }
    return value;
}

void skip_separator(std::string_view& text) {
    if (!text.empty() && contains(".-_", text.substr(0, 1))) {
        text.remove_prefix(1);
    }
}

}  // namespace

Version::Version(std::string_view text) {
    auto parsed = parse(text);
    if (!parsed) {
        throw std::invalid_argument("not a version: " + std::string(text));
    }
    *this = std::move(*parsed);
}

std::optional<Version> Version::parse(std::string_view text) {
    text = trim(text);
    if (text.starts_with('v') || text.starts_with('V')) {
        text.remove_prefix(1);
    }
    const std::string spelling = lower(text);
    if (spelling.size() > longest_version ||
        spelling.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz.-_+") != std::string::npos) {
        return std::nullopt;
    }
    Version version;
    version.text_ = spelling;
    std::string_view rest = std::string_view(spelling).substr(0, spelling.find('+'));
    while (const auto number = take_number(rest)) {
        version.numbers_.push_back(*number);
        if (rest.size() < 2 || rest[0] != '.' || rest[1] < '0' || rest[1] > '9') {
            break;
        }
        rest.remove_prefix(1);
    }
    if (version.numbers_.empty() || !version.parse_suffix(rest)) {
        return std::nullopt;
    }
    return version;
}

bool Version::parse_suffix(std::string_view suffix) {
    using Word = std::pair<std::string_view, Phase>;
    constexpr std::array words = {Word{"alpha", Phase::alpha},  Word{"beta", Phase::beta}, Word{"dev", Phase::dev},
                                  Word{"rc", Phase::candidate}, Word{"post", Phase::post}, Word{"a", Phase::alpha},
                                  Word{"c", Phase::candidate},  Word{"b", Phase::beta}};
    // Only the first suffix orders: 1.0rc1.dev2 counts as 1.0rc1.
    for (bool is_first = true; !suffix.empty(); is_first = false) {
        skip_separator(suffix);
        const auto* word =
            std::find_if(words.begin(), words.end(), [&](const Word& w) { return suffix.starts_with(w.first); });
        if (word == words.end()) {
            return false;
        }
        suffix.remove_prefix(word->first.size());
        skip_separator(suffix);
        const auto serial = take_number(suffix).value_or(0);
        if (is_first) {
            phase_ = word->second;
            serial_ = serial;
        }
    }
    return true;
}

Version Version::from_numbers(std::vector<long long> numbers) {
    Version version;
    for (const auto number : numbers) {
        version.text_.append(version.text_.empty() ? "" : ".").append(std::to_string(number));
    }
    version.numbers_ = std::move(numbers);
    return version;
}

Version Version::first(size_t count) const {
    auto numbers = numbers_;
    numbers.resize(count);
    return from_numbers(std::move(numbers));
}

Version Version::next(size_t count) const {
    auto numbers = numbers_;
    numbers.resize(std::max<size_t>(count, 1));
    ++numbers.back();
    return from_numbers(std::move(numbers));
}

bool Version::starts_with(const Version& prefix) const {
    for (size_t i = 0; i < prefix.size(); ++i) {
        if (number(i) != prefix.number(i)) {
            return false;
        }
    }
    return true;
}

std::strong_ordering Version::operator<=>(const Version& other) const {
    for (size_t i = 0; i < std::max(size(), other.size()); ++i) {
        if (number(i) != other.number(i)) {
            return number(i) <=> other.number(i);
        }
    }
    return phase_ != other.phase_ ? phase_ <=> other.phase_ : serial_ <=> other.serial_;
}

std::vector<std::string> spellings(const Versions& versions) {
    Strings texts;
    for (const auto& version : versions) {
        texts.push_back(version.text());
    }
    return texts;
}

}  // namespace tensorup
