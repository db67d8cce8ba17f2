#include "starlark/operators.h"

#include "messages/starlark.h"
#include "starlark/format.h"

namespace tensorup::starlark {
namespace {

void need_known(const Value& a, const Value& b) {
    if (a.is(Kind::unknown) || b.is(Kind::unknown)) {
        throw NotKnown();
    }
}

bool equal_dicts(Heap& heap, const Dict& a, const Dict& b, int depth) {
    return a.entries().size() == b.entries().size() &&
           std::all_of(a.entries().begin(), a.entries().end(), [&](const auto& entry) {
               const auto* other = b.find(entry.first);
               return other != nullptr && equal(heap, entry.second, *other, depth);
           });
}

bool equal_records(Heap& heap, const Record& a, const Record& b, int depth) {
    const auto same = [&](const auto& x, const auto& y) {
        return x.first == y.first && equal(heap, x.second, y.second, depth);
    };
    return a.type == b.type && a.text == b.text &&
           std::equal(a.fields.begin(), a.fields.end(), b.fields.begin(), b.fields.end(), same);
}

bool holds(Heap& heap, const Value& container, const Value& item) {
    if (container.is(Kind::text)) {
        return find_text(heap, container.text(), item.text()) != std::string::npos;
    }
    if (container.is(Kind::dict)) {
        return container.dict().find(item) != nullptr;
    }
    const auto& items = container.items();
    return std::any_of(items.begin(), items.end(), [&](const Value& other) { return equal(heap, item, other); });
}

/// Starlark's integers have no bound. A result past 64 bits is unknown here.
Value arithmetic(const std::string& sign, int64_t a, int64_t b) {
    int64_t result = 0;
    if (sign == "+" || sign == "-" || sign == "*") {
        const bool overflow = sign == "+"   ? __builtin_add_overflow(a, b, &result)
                              : sign == "-" ? __builtin_sub_overflow(a, b, &result)
                                            : __builtin_mul_overflow(a, b, &result);
        return overflow ? Value::unknown() : result;
    }
    if (sign == "&" || sign == "|" || sign == "^") {
        if (sign == "&") {
            return (a & b);
        }
        return sign == "|" ? (a | b) : (a ^ b);
    }
    if (sign == "<<" || sign == ">>") {
        if (b < 0 || b > 62) {
            return Value::unknown();
        }
        return sign == "<<" ? arithmetic("*", a, int64_t{1} << b) : Value(a >> b);
    }
    if (b == 0) {
        throw Error{msg::starlark::bad_value({.operation = sign, .value = 0})};
    }
    if (b == -1) {
        return sign == "%" ? Value(int64_t{0}) : arithmetic("-", 0, a);
    }
    const bool rounds = a % b != 0 && (a < 0) != (b < 0);
    return sign == "%" ? a % b + (rounds ? b : 0) : a / b - (rounds ? 1 : 0);
}

Value sequence_like(Heap& heap, const Value& model, Values items) {
    return model.is(Kind::tuple) ? heap.tuple(std::move(items)) : heap.list(std::move(items));
}

Value repeat(Heap& heap, const Value& what, int64_t times) {
    const size_t size = what.is(Kind::text) ? what.text().size() : what.items().size();
    const auto count = size == 0 ? 0 : static_cast<size_t>(std::clamp<int64_t>(times, 0, longest_text + 1));
    check_length(size * count);
    heap.spend(what.is(Kind::text) ? count / 8 : size * count);
    std::string text;
    Values items;
    for (size_t i = 0; i < count; ++i) {
        if (what.is(Kind::text)) {
            text += what.text();
        } else {
            append(items, what.items());
        }
    }
    return what.is(Kind::text) ? Value(text) : sequence_like(heap, what, items);
}

Value combine(Heap& heap, const std::string& sign, const Value& a, const Value& b) {
    if (sign == "+" && a.is(Kind::text)) {
        return a.text() + b.text();
    }
    if (sign == "+" && a.is_sequence()) {
        auto items = a.items();
        append(items, b.items());
        return sequence_like(heap, a, items);
    }
    // Old releases add dicts with +.
    if ((sign == "+" || sign == "|") && a.is(Kind::dict)) {
        heap.spend(4 * (a.dict().entries().size() + b.dict().entries().size()));
        auto result = heap.dict();
        result.dict().add(a.dict());
        result.dict().add(b.dict());
        return result;
    }
    if (sign == "*") {
        return a.is(Kind::integer) ? repeat(heap, b, a.integer()) : repeat(heap, a, b.integer());
    }
    if (sign == "%" && a.is(Kind::text)) {
        return percent_format(heap, a.text(), b);
    }
    a.refuse(sign);
}

}  // namespace

bool equal(Heap& heap, const Value& a, const Value& b, int depth) {
    check_depth(depth);
    need_known(a, b);
    heap.spend(1);
    if (a.kind() != b.kind()) {
        return false;
    }
    if (a.is_sequence()) {
        return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(),
                          [&](const Value& x, const Value& y) { return equal(heap, x, y, depth + 1); });
    }
    if (a.is(Kind::dict)) {
        return equal_dicts(heap, a.dict(), b.dict(), depth + 1);
    }
    if (a.is(Kind::text)) {
        heap.spend_on_text(std::min(a.text().size(), b.text().size()));
    }
    return a.is(Kind::record) ? equal_records(heap, a.record(), b.record(), depth + 1) : a.same_as(b);
}

int compare(Heap& heap, const Value& a, const Value& b, int depth) {
    check_depth(depth);
    need_known(a, b);
    heap.spend(1);
    if (a.is(Kind::text) || a.is(Kind::record)) {
        const auto& text = a.is(Kind::text) ? a.text() : a.record().text;
        heap.spend_on_text(text.size());
        return text.compare(a.is(Kind::text) ? b.text() : b.record().text);
    }
    const auto order = [](auto x, auto y) { return x < y ? -1 : (x > y ? 1 : 0); };
    if (!a.is_sequence()) {
        return order(a.integer(), b.integer());
    }
    for (size_t i = 0; i < std::min(a.items().size(), b.items().size()); ++i) {
        if (!equal(heap, a.items()[i], b.items()[i], depth + 1)) {
            return compare(heap, a.items()[i], b.items()[i], depth + 1);
        }
    }
    return order(a.items().size(), b.items().size());
}

Value binary(Heap& heap, const std::string& sign, const Value& a, const Value& b) {
    // What is known of a list of mirrors is still worth having.
    if (sign == "+" && a.is(Kind::list) && b.is(Kind::unknown)) {
        return combine(heap, sign, a, heap.list({b}));
    }
    need_known(a, b);
    if (sign == "==" || sign == "!=") {
        return equal(heap, a, b) == (sign == "==");
    }
    if (sign == "in" || sign == "not in") {
        return holds(heap, b, a) == (sign == "in");
    }
    if (sign == "<" || sign == "<=" || sign == ">" || sign == ">=") {
        const int order = compare(heap, a, b);
        return order == 0 ? sign.size() == 2 : (order < 0) == (sign[0] == '<');
    }
    if (a.is(Kind::integer) && b.is(Kind::integer)) {
        return arithmetic(sign, a.integer(), b.integer());
    }
    return combine(heap, sign, a, b);
}

Value unary(const std::string& sign, const Value& operand) {
    if (sign == "not") {
        return !operand.truth();
    }
    return sign == "~" ? Value(~operand.integer()) : arithmetic(sign, 0, operand.integer());
}

Values elements(Heap& heap, const Value& sequence) {
    if (!sequence.is(Kind::dict)) {
        heap.spend(sequence.items().size());
        return sequence.items();
    }
    heap.spend(sequence.dict().entries().size());
    Values keys;
    for (const auto& [key, value] : sequence.dict().entries()) {
        keys.push_back(key);
    }
    return keys;
}

size_t position(const Value& index, size_t size) {
    const auto place = index.integer() < 0 ? index.integer() + static_cast<int64_t>(size) : index.integer();
    if (place < 0 || place >= static_cast<int64_t>(size)) {
        throw Error{msg::starlark::bad_value({.operation = "[]", .value = index.integer()})};
    }
    return static_cast<size_t>(place);
}

Value subscript(const Value& object, const Value& index) {
    if (object.is(Kind::text)) {
        return object.text().substr(position(index, object.text().size()), 1);
    }
    if (!object.is(Kind::dict)) {
        return object.items()[position(index, object.items().size())];
    }
    const auto* value = object.dict().find(index);
    if (value == nullptr) {
        throw Error{msg::starlark::bad_value({.operation = "[]", .value = to_repr(index).substr(0, 80)})};
    }
    return *value;
}

Value slice(Heap& heap, const Value& object, const Value& start, const Value& end, const Value& step) {
    const auto size = static_cast<int64_t>(object.is(Kind::text) ? object.text().size() : object.items().size());
    const auto stride = step.is(Kind::none) ? 1 : std::clamp(step.integer(), -size - 1, size + 1);
    if (stride == 0) {
        throw Error{msg::starlark::bad_value({.operation = "[::]", .value = 0})};
    }
    const int64_t low = stride > 0 ? 0 : -1;
    const int64_t high = stride > 0 ? size : size - 1;
    const auto bound = [&](const Value& given, int64_t otherwise) {
        return given.is(Kind::none) ? otherwise
                                    : std::clamp(given.integer() + (given.integer() < 0 ? size : 0), low, high);
    };
    const auto last = bound(end, stride > 0 ? high : low);
    std::string text;
    Values items;
    for (auto i = bound(start, stride > 0 ? low : high); stride > 0 ? i < last : i > last; i += stride) {
        if (object.is(Kind::text)) {
            text += object.text()[static_cast<size_t>(i)];
        } else {
            items.push_back(object.items()[static_cast<size_t>(i)]);
        }
    }
    return object.is(Kind::text) ? Value(text) : sequence_like(heap, object, items);
}

}  // namespace tensorup::starlark
