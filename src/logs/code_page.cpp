#include "logs/code_page.h"

#include <uchardet/uchardet.h>

#include <re2/re2.h>
#include "base/decode.h"
#include "base/strings.h"

namespace tensorup {
namespace {

constexpr size_t largest_sample = 4096;

/// Calls `take` for each stretch of `text` in turn: valid UTF-8, or one line that is not.
template <class Take>
void each_stretch(std::string_view text, Take take) {
    while (!text.empty()) {
        const size_t valid = valid_utf8_length(text);
        const size_t start = valid == text.size() ? valid : text.rfind('\n', valid) + 1;
        const size_t end = std::min(text.find('\n', valid), text.size());
        take(text.substr(0, start), text.substr(start, end - start));
        text.remove_prefix(end);
    }
}

std::string encoding_of(const std::string& sample) {
    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, sample.data(), sample.size());
    uchardet_data_end(detector);
    const std::string name = uchardet_get_charset(detector);
    uchardet_delete(detector);
    // uchardet takes a few words of Chinese, such as Windows' "access denied", for Arabic or Russian.
    static const RE2 gb2312(R"((?:[\x00-\x7F]|[\xA1-\xF7][\xA1-\xFE])*)", RE2::Latin1);
    const bool is_east_asian = has(Strings{"BIG5", "SHIFT_JIS", "UHC"}, name);
    return name == "GB18030" || (!is_east_asian && RE2::FullMatch(sample, gb2312)) ? "CP936" : name;
}

}  // namespace

void decode_legacy_lines(std::string& text) {
    if (valid_utf8_length(text) == text.size()) {
        return;
    }
    std::string sample;
    each_stretch(text, [&](std::string_view /*valid*/, std::string_view line) {
        if (sample.size() < largest_sample && !line.empty()) {
            // The words around a letter tell its language.
            const auto first = valid_utf8_length(line);
            sample.append(line.substr(first - std::min<size_t>(first, 200), largest_sample)).append("\n");
        }
    });
    const auto encoding = encoding_of(sample);
    std::string decoded;
    each_stretch(text, [&](std::string_view valid, std::string_view line) {
        decoded.append(valid).append(decode_as(line, encoding));
    });
    text = std::move(decoded);
}

}  // namespace tensorup
