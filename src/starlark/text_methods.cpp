#include <cctype>

#include "messages/starlark.h"
#include "starlark/builtins.h"
#include "starlark/format.h"
#include "starlark/operators.h"

namespace tensorup::starlark {
namespace {

constexpr const char* blanks = " \t\n\r\f\v";
constexpr auto nowhere = std::string_view::npos;

/// The part of the text that the optional arguments `start` and `end` choose.
std::string_view window(const Value& self, const Arguments& arguments) {
    const auto size = static_cast<int64_t>(self.text().size());
    const auto bound = [&](const Value& given, int64_t otherwise) {
        const auto place = given.is(Kind::none) ? otherwise : given.integer();
        return static_cast<size_t>(std::clamp<int64_t>(place < 0 ? place + size : place, 0, size));
    };
    const auto start = bound(arguments.get(1, "start"), 0);
    return std::string_view(self.text()).substr(start, std::max(bound(arguments.get(2, "end"), size), start) - start);
}

const std::string& separator(const Value& given) {
    if (given.text().empty()) {
        throw Error{msg::starlark::bad_value({.operation = "split", .value = "\"\""})};
    }
    return given.text();
}

/// At most `most` cuts; any number when that is negative.
Strings cut(Heap& heap, std::string_view text, const std::string& at, int64_t most, bool from_end) {
    Strings pieces;
    for (size_t found = 0; most-- != 0 && (found = find_text(heap, text, at, from_end)) != nowhere;) {
        heap.spend(1);
        pieces.emplace_back(from_end ? text.substr(found + at.size()) : text.substr(0, found));
        text = from_end ? text.substr(0, found) : text.substr(found + at.size());
    }
    pieces.emplace_back(text);
    if (from_end) {
        std::reverse(pieces.begin(), pieces.end());
    }
    return pieces;
}

int64_t count_argument(const Value& given) {
    return given.is(Kind::none) ? -1 : std::max<int64_t>(given.integer(), -1);
}

template <bool from_end>
Value split_text(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto at = arguments.get(0, "sep");
    heap.spend_on_text(self.text().size());
    return heap.texts(at.is(Kind::none) ? split(self.text(), blanks)
                                        : cut(heap, self.text(), separator(at),
                                              count_argument(arguments.get(1, "maxsplit")), from_end));
}

template <bool from_end>
Value partition_text(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto at = arguments.get(0, "sep", " ");
    heap.spend_on_text(self.text().size());
    const auto pieces = cut(heap, self.text(), separator(at), 1, from_end);
    if (pieces.size() == 2) {
        return heap.tuple({pieces[0], at, pieces[1]});
    }
    return heap.tuple(from_end ? Values{"", "", self} : Values{self, "", ""});
}

template <bool last, bool must_find>
Value find_in_text(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto part = window(self, arguments);
    const auto found = find_text(heap, part, arguments.at(0).text(), last);
    if (found == nowhere && must_find) {
        throw Error{msg::starlark::bad_value({.operation = "index", .value = arguments.at(0).text().substr(0, 80)})};
    }
    return found == nowhere ? -1 : static_cast<int64_t>(found) + (part.data() - self.text().data());
}

template <bool at_end>
Value has_affix(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto part = window(self, arguments);
    const auto& given = arguments.at(0);
    const auto affixes = given.is_sequence() ? elements(heap, given) : Values{given};
    return std::any_of(affixes.begin(), affixes.end(), [&](const Value& affix) {
        heap.spend_on_text(affix.text().size());
        return at_end ? part.ends_with(affix.text()) : part.starts_with(affix.text());
    });
}

template <bool left, bool right>
Value strip_text(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto given = arguments.get(0, "chars");
    const auto unwanted = given.is(Kind::none) ? blanks : given.text();
    heap.spend(unwanted.size() / 256 * self.text().size());
    heap.spend_on_text(self.text().size());
    const auto text = self.text().substr(0, right ? self.text().find_last_not_of(unwanted) + 1 : nowhere);
    return text.substr(left ? std::min(text.find_first_not_of(unwanted), text.size()) : 0);
}

Value joined(Heap& heap, const std::string& between, const Values& pieces) {
    std::string text;
    for (size_t i = 0; i < pieces.size(); ++i) {
        heap.spend_on_text(between.size() + pieces[i].text().size());
        text.append(i > 0 ? between : "").append(pieces[i].text());
        check_length(text.size());
    }
    return text;
}

Value replace_text(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto pieces =
        cut(heap, self.text(), separator(arguments.at(0, "old")), count_argument(arguments.get(2, "count")), false);
    return joined(heap, arguments.at(1, "new").text(), Values(pieces.begin(), pieces.end()));
}

Value lines_of_text(Heap& heap, const Value& self, const Arguments& arguments) {
    const bool keep_ends = arguments.get(0, "keepends").truth();
    heap.spend_on_text(self.text().size());
    Strings lines;
    for (std::string_view rest = self.text(); !rest.empty(); heap.spend(1)) {
        const auto end = std::min(rest.find_first_of("\r\n"), rest.size());
        const auto next = std::min(end + (rest.substr(end, 2) == "\r\n" ? 2 : 1), rest.size());
        lines.emplace_back(rest.substr(0, keep_ends ? next : end));
        rest.remove_prefix(next);
    }
    return heap.texts(lines);
}

Value characters(Heap& heap, const Value& self, const Arguments& /*arguments*/) {
    heap.spend(2 * self.text().size());
    Values items;
    for (const char c : self.text()) {
        items.emplace_back(std::string(1, c));
    }
    return heap.list(std::move(items));
}

template <int (*test)(int)>
Value all_characters(Heap& heap, const Value& self, const Arguments& /*arguments*/) {
    const auto& text = self.text();
    heap.spend_on_text(text.size());
    return !text.empty() && std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 128 && test(c); });
}

template <std::string (*to)(std::string_view), std::string (*opposite)(std::string_view)>
Value is_in_case(Heap& heap, const Value& self, const Arguments& /*arguments*/) {
    heap.spend_on_text(self.text().size());
    return to(self.text()) == self.text() && opposite(self.text()) != self.text();
}

Value title_text(Heap& /*heap*/, const Value& self, const Arguments& /*arguments*/) {
    auto text = lower(self.text());
    bool in_word = false;
    for (char& c : text) {
        const bool letter = c >= 'a' && c <= 'z';
        if (letter && !in_word) {
            c = static_cast<char>(c - 'a' + 'A');
        }
        in_word = letter;
    }
    return text;
}

}  // namespace

Method text_method(const std::string& name) {
    using A = const Arguments&;
    using V = const Value&;
    static const std::unordered_map<std::string, Method> methods = {
        {"capitalize",
         [](Heap&, V self, A) -> Value {
             return self.text().empty() ? "" : upper(self.text().substr(0, 1)) + lower(self.text().substr(1));
         }},
        {"count",
         [](Heap& heap, V self, A a) -> Value {
             return static_cast<int64_t>(cut(heap, window(self, a), separator(a.at(0)), -1, false).size() - 1);
         }},
        {"elems", characters},
        {"endswith", has_affix<true>},
        {"find", find_in_text<false, false>},
        {"format",
         [](Heap& heap, V self, A a) -> Value {
             heap.spend_on_text(self.text().size());
             return brace_format(heap, self.text(), a);
         }},
        {"index", find_in_text<false, true>},
        {"isalnum", all_characters<isalnum>},
        {"isalpha", all_characters<isalpha>},
        {"isdigit", all_characters<isdigit>},
        {"islower", is_in_case<lower, upper>},
        {"isspace", all_characters<isspace>},
        {"isupper", is_in_case<upper, lower>},
        {"join", [](Heap& heap, V self, A a) { return joined(heap, self.text(), elements(heap, a.at(0))); }},
        {"lower", [](Heap&, V self, A) -> Value { return lower(self.text()); }},
        {"lstrip", strip_text<true, false>},
        {"partition", partition_text<false>},
        {"removeprefix",
         [](Heap&, V self, A a) -> Value {
             return self.text().substr(self.text().starts_with(a.at(0).text()) ? a.at(0).text().size() : 0);
         }},
        {"removesuffix",
         [](Heap&, V self, A a) -> Value {
             const auto& text = self.text();
             return text.substr(0, text.size() - (text.ends_with(a.at(0).text()) ? a.at(0).text().size() : 0));
         }},
        {"replace", replace_text},
        {"rfind", find_in_text<true, false>},
        {"rindex", find_in_text<true, true>},
        {"rpartition", partition_text<true>},
        {"rsplit", split_text<true>},
        {"rstrip", strip_text<false, true>},
        {"split", split_text<false>},
        {"splitlines", lines_of_text},
        {"startswith", has_affix<false>},
        {"strip", strip_text<true, true>},
        {"title", title_text},
        {"upper", [](Heap&, V self, A) -> Value { return upper(self.text()); }}};
    const auto found = methods.find(name);
    return found == methods.end() ? nullptr : found->second;
}

}  // namespace tensorup::starlark
