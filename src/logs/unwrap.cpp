#include "logs/unwrap.h"

#include <re2/re2.h>

#include <array>
#include <set>
#include <utility>

#include "logs/normalize.h"

namespace tensorup {
namespace {

constexpr size_t narrowest = 40;
constexpr size_t widest = 300;
constexpr size_t sampled_lines = 128;

std::string_view take_line(std::string_view& text) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    // Some consoles pad every line to their width.
    return line.ends_with("  ") ? line.substr(0, line.find_last_not_of(' ') + 1) : line;
}

/// The text without the stamp that every line has. Such lines were broken before they were stamped, if at all.
std::optional<std::string> unstamped(std::string_view text) {
    std::string bare;
    for (auto rest = text; !rest.empty();) {
        const auto line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
        const size_t size = stamp_size(line.substr(0, line.find('\n')));
        if (size == 0 && !trim(line).empty()) {
            return std::nullopt;
        }
        bare += line.substr(size);
        rest.remove_prefix(line.size());
    }
    return bare;
}

size_t characters(std::string_view line) {
    return static_cast<size_t>(std::count_if(line.begin(), line.end(), [](unsigned char c) { return c >> 6U != 2; }));
}

/// Chinese, Japanese and Korean characters take two columns each.
size_t columns(std::string_view line) {
    const auto is_wide = [](unsigned char lead) { return lead >= 0xE3 && lead <= 0xEF; };
    return characters(line) + static_cast<size_t>(std::count_if(line.begin(), line.end(), is_wide));
}

/// Whether a line begins as tools begin their messages, and so is no piece of the one before.
bool starts_afresh(std::string_view line, std::string_view before) {
    static const RE2 start(
        R"(\s*$|\s*(?:File "|Traceback |Target //|```)|(?:ERROR|WARNING|INFO|DEBUG|FAILED|FATAL):|(?:[A-Z][a-z]+)+Error: )"
        R"(|\d{4}-\d\d-\d\d[ T]\d\d:|[IWEF]\d{4} \d\d:|[IWEF] \S+:\d+\]|\[[\d,]+ ?/ ?[\d,]+\]|\[ *\d+%\]| {3}|-- [A-Z]|\$ )"
        R"(|(?:Killed|MemoryError|Aborted)\b|Illegal instruction|Segmentation fault|Epoch \d|Collecting |CMake Error)"
        R"(|Requirement already|Successfully |g?make(?:\[\d+\])?: |ninja: |collect2: |(?:gcc|g\+\+|c\+\+|clang): )"
        R"(|(?:tensorflow|pip|urllib3|subprocess)\.[\w.]+Error: |#\d+ \d+\.\d+ |\[\d\d:\d\d:\d\d|[=*_#-]{8})");
    constexpr size_t telling = 12;
    return (line.size() >= telling && before.starts_with(line.substr(0, telling))) ||
           start.Match({line.data(), line.size()}, 0, line.size(), RE2::ANCHOR_START, nullptr, 0);
}

/// Banners and the rows of a table fill a width without being broken.
bool is_ruled(std::string_view line) {
    static const RE2 ruled(R"(^(?:[=*_#+-]{3}.*[=*_#+-]{3}|\|.*\||[┏┡└│┃├].*)$)");
    return RE2::PartialMatch({line.data(), line.size()}, ruled);
}

/// Lines that differ only in their numbers are as long as each other, and that is no sign of a console.
std::string shape_of(std::string_view line) {
    std::string shape(line);
    std::replace_if(
        shape.begin(), shape.end(), [](char c) { return c >= '0' && c <= '9'; }, '0');
    return shape;
}

/// How a line that was broken is put together again: with this between it and the next. Nothing for a whole line.
using Glue = std::optional<std::string_view>;

Glue glue_at_column(std::string_view line, size_t width) {
    if (line.size() + 1 < width || line.size() > width * 3) {
        return std::nullopt;
    }
    const size_t count = characters(line);
    const size_t taken = columns(line);
    if (count == width || (taken != count && (taken == width || taken + 1 == width))) {
        return "";
    }
    // Copying from a console drops a space in the last column.
    return count + 1 == width ? Glue(" ") : std::nullopt;
}

/// A break between words comes where the next word no longer fits.
Glue glue_between_words(std::string_view line, std::string_view next, size_t width) {
    const bool no_room = characters(line) + 1 + characters(next.substr(0, next.find(' '))) > width;
    return no_room && !next.starts_with(' ') && !next.starts_with('\t') ? Glue(" ") : std::nullopt;
}

/// The first lines, and the widths of the longest of them.
struct Sample {
    explicit Sample(std::string_view text) {
        while (!text.empty() && lines.size() < sampled_lines && widest_with_words <= widest) {
            lines.push_back(take_line(text));
            const size_t count = characters(lines.back());
            width = std::max(width, count);
            widest_with_words = std::max(widest_with_words, contains(trim(lines.back()), " ") ? count : 0);
        }
    }

    /// How many different lines are broken in this way; 0 if more of those that seem so are whole.
    template <class Test>
    size_t breaks(Test seems_broken) const {
        std::set<std::string> broken;
        size_t whole = 0;
        for (size_t i = 0; i + 1 < lines.size(); ++i) {
            if (!seems_broken(lines[i], lines[i + 1]) || is_ruled(lines[i])) {
                continue;
            }
            if (starts_afresh(lines[i + 1], lines[i])) {
                ++whole;
            } else {
                broken.insert(shape_of(lines[i]));
            }
        }
        return broken.size() >= whole ? broken.size() : 0;
    }

    std::vector<std::string_view> lines;
    size_t width = 0;
    size_t widest_with_words = 0;
};

template <class Decide>
std::string joined(std::string_view text, Decide glue) {
    std::string result;
    size_t owed = 0;
    const bool ends_in_break = text.ends_with('\n');
    for (auto line = take_line(text);;) {
        const bool last = text.empty();
        const auto next = take_line(text);
        const auto between = last ? std::nullopt : glue(line, next);
        result.append(line);
        ++owed;
        if (between && !starts_afresh(next, line) && !is_ruled(line)) {
            result.append(line.ends_with(' ') || next.starts_with(' ') ? "" : *between);
        } else {
            result.append(std::exchange(owed, 0) - (last && !ends_in_break ? 1 : 0), '\n');
        }
        if (last) {
            return result;
        }
        line = next;
    }
}

/// PowerShell breaks a program's standard error after a space, which it keeps, and a long word where the line is full.
std::string joined_after_powershell(std::string_view text, size_t width) {
    return joined(text, [&](std::string_view line, std::string_view /*next*/) {
        return line.ends_with(' ') || (width >= narrowest && characters(line) == width) ? Glue("") : std::nullopt;
    });
}

std::optional<std::string> joined_at_one_width(std::string_view text) {
    constexpr std::array<size_t, 7> usual = {72, 79, 80, 100, 119, 120, 132};
    const Sample sample(text);
    if (std::any_of(sample.lines.begin(), sample.lines.end(),
                    [](std::string_view line) { return line.ends_with(": NativeCommandError"); })) {
        return joined_after_powershell(text, has(usual, sample.width) ? sample.width : 0);
    }
    std::optional<size_t> word_width;
    // The narrowest that would do. A line of one word may be longer.
    if (const auto* found = std::lower_bound(usual.begin(), usual.end(), sample.widest_with_words);
        found != usual.end()) {
        word_width = *found;
    }
    const auto is_full = [&](std::string_view line, std::string_view /*next*/) {
        return characters(line) == sample.width;
    };
    const auto at_column = [&](std::string_view line, std::string_view /*next*/) {
        return glue_at_column(line, sample.width);
    };
    const auto between_words = [&](std::string_view line, std::string_view next) {
        return glue_between_words(line, next, word_width.value_or(0));
    };
    // A console fills every line that it breaks. Between words, most end sooner.
    const auto is_ragged = [&](std::string_view line, std::string_view next) {
        return between_words(line, next) && characters(line) + 1 < sample.width;
    };
    const size_t full = sample.width >= narrowest && sample.width <= widest ? sample.breaks(is_full) : 0;
    const size_t ragged = word_width ? sample.breaks(is_ragged) : 0;
    if (ragged >= 3 && ragged > full) {
        return joined(text, between_words);
    }
    // Every text has a longest line. One alone shows a break only at a width that consoles have.
    return full >= (has(usual, sample.width) ? 1 : 2) ? std::optional(joined(text, at_column)) : std::nullopt;
}

}  // namespace

std::optional<std::string> unwrapped(std::string_view text, bool pasted) {
    const auto bare = pasted ? unstamped(text) : std::nullopt;
    return joined_at_one_width(bare ? *bare : text);
}

Strings other_readings(std::string_view text) {
    const auto bare = unstamped(text);
    if (bare) {
        text = *bare;
    }
    const auto may_be_broken = [](std::string_view line, std::string_view next) {
        return line.size() <= widest && !next.starts_with("  ") && !next.starts_with('\t');
    };
    Strings readings = {joined(text,
                               [&](auto line, auto next) {
                                   return may_be_broken(line, next) ? glue_between_words(line, trim(next), narrowest)
                                                                    : std::nullopt;
                               }),
                        joined(text, [&](auto line, auto next) {
                            return may_be_broken(line, next) && columns(line) >= narrowest ? Glue("") : std::nullopt;
                        })};
    std::erase(readings, text);
    return readings;
}

}  // namespace tensorup
