#include "messages/starlark.h"
#include "starlark/builtins.h"
#include "starlark/operators.h"

namespace tensorup::starlark {
namespace {

Values::iterator find_item(Heap& heap, const Value& list, const Value& item) {
    auto& items = list.items();
    const auto found = std::find_if(items.begin(), items.end(), [&](const Value& v) { return equal(heap, v, item); });
    if (found == items.end()) {
        throw Error{msg::starlark::bad_value({.operation = "index", .value = item.type()})};
    }
    return found;
}

Value take_item(Heap& heap, const Value& list, Values::iterator place) {
    heap.spend(static_cast<size_t>(list.items().end() - place) / 4);
    auto item = *place;
    list.items().erase(place);
    return item;
}

Value pop_item(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto place = position(arguments.get(0, "i", int64_t{-1}), self.items().size());
    return take_item(heap, self, self.items().begin() + static_cast<ptrdiff_t>(place));
}

Value insert_item(Heap& heap, const Value& self, const Arguments& arguments) {
    auto& items = self.items();
    heap.spend(items.size() / 4);
    const auto size = static_cast<int64_t>(items.size());
    const auto index = arguments.at(0).integer();
    items.insert(items.begin() + std::clamp<int64_t>(index < 0 ? index + size : index, 0, size), arguments.at(1));
    return {};
}

Value extend_list(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto& more = arguments.at(0);
    append(self.items(), more.is(Kind::unknown) ? Values{more} : elements(heap, more));
    return {};
}

Value update_dict(Heap& heap, const Value& self, const Arguments& arguments) {
    auto& dict = self.dict();
    const auto more = arguments.get(0, "");
    if (more.is(Kind::unknown)) {
        dict.add_unknown_keys();
    } else if (more.is(Kind::dict)) {
        heap.spend(4 * more.dict().entries().size());
        dict.add(more.dict());
    } else if (!more.is(Kind::none)) {
        for (const auto& pair : elements(heap, more)) {
            heap.spend(4);
            dict.set(subscript(pair, int64_t{0}), subscript(pair, int64_t{1}));
        }
    }
    for (const auto& [name, value] : arguments.named) {
        heap.spend(4);
        dict.set(name, value);
    }
    return {};
}

Value pop_key(Heap& heap, const Value& self, const Arguments& arguments) {
    const auto& key = arguments.at(0, "key");
    if (self.dict().find(key) == nullptr && (arguments.positional.size() > 1 || arguments.find("default") != nullptr)) {
        return arguments.at(1, "default");
    }
    auto value = subscript(self, key);
    heap.spend(self.dict().entries().size());
    self.dict().erase(key);
    return value;
}

Value pop_first(Heap& heap, const Value& self, const Arguments& /*arguments*/) {
    const auto key = self.dict().entries()[position(int64_t{0}, self.dict().entries().size())].first;
    return heap.tuple({key, pop_key(heap, self, {{key}})});
}

template <bool keep>
Value get_or_default(Heap& /*heap*/, const Value& self, const Arguments& arguments) {
    const auto* found = self.dict().find(arguments.at(0, "key"));
    auto value = found != nullptr ? *found : arguments.get(1, "default");
    if (keep) {
        self.dict().set(arguments.at(0, "key"), value);
    }
    return value;
}

template <bool with_keys>
Value dict_values(Heap& heap, const Value& self, const Arguments& /*arguments*/) {
    Values items;
    for (const auto& [key, value] : self.dict().entries()) {
        items.push_back(with_keys ? heap.tuple({key, value}) : value);
    }
    return heap.list(std::move(items));
}

}  // namespace

Method list_method(const std::string& name) {
    using A = const Arguments&;
    using V = const Value&;
    static const std::map<std::string, Method> methods = {
        {"append", [](Heap& heap, V self, A a) { return extend_list(heap, self, {{heap.list({a.at(0)})}}); }},
        {"clear",
         [](Heap&, V self, A) {
             self.items().clear();
             return Value();
         }},
        {"extend", extend_list},
        {"index",
         [](Heap& heap, V self, A a) -> Value {
             return int64_t{find_item(heap, self, a.at(0)) - self.items().begin()};
         }},
        {"insert", insert_item},
        {"pop", pop_item},
        {"remove",
         [](Heap& heap, V self, A a) {
             take_item(heap, self, find_item(heap, self, a.at(0)));
             return Value();
         }},
        // A depset is a list here.
        {"to_list", [](Heap& heap, V self, A) { return heap.list(self.items()); }}};
    return methods.contains(name) ? methods.at(name) : nullptr;
}

Method dict_method(const std::string& name) {
    static const std::map<std::string, Method> methods = {
        {"clear",
         [](Heap&, const Value& self, const Arguments&) {
             self.dict() = {};
             return Value();
         }},
        {"get", get_or_default<false>},
        {"items", dict_values<true>},
        {"keys", [](Heap& heap, const Value& self, const Arguments&) { return heap.list(elements(heap, self)); }},
        {"pop", pop_key},
        {"popitem", pop_first},
        {"setdefault", get_or_default<true>},
        {"update", update_dict},
        {"values", dict_values<false>}};
    return methods.contains(name) ? methods.at(name) : nullptr;
}

std::optional<Value> attribute(Heap& heap, const Value& object, const std::string& name) {
    if (object.is(Kind::unknown)) {
        return object;
    }
    if (object.is(Kind::record)) {
        const auto& record = object.record();
        if (const auto found = record.fields.find(name); found != record.fields.end()) {
            return found->second;
        }
        return record.more ? record.more(name) : std::nullopt;
    }
    const auto method = object.is(Kind::text)   ? text_method(name)
                        : object.is(Kind::list) ? list_method(name)
                        : object.is(Kind::dict) ? dict_method(name)
                                                : nullptr;
    if (method == nullptr) {
        return std::nullopt;
    }
    return heap.function(name,
                         [&heap, object, method](Arguments& arguments) { return method(heap, object, arguments); });
}

}  // namespace tensorup::starlark
