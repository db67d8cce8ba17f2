#include "starlark/value.h"

#include <array>
#include "messages/starlark.h"

namespace tensorup::starlark {
namespace {

void append_key(const Value& value, std::string& key, int depth) {
    check_depth(depth);
    check_length(key.size());
    key += static_cast<char>('a' + static_cast<int>(value.kind()));
    if (value.is(Kind::text) || value.is(Kind::record)) {
        const auto& text = value.is(Kind::text) ? value.text() : value.record().text;
        key.append(std::to_string(text.size())).append(":").append(text);
    } else if (value.is(Kind::integer) || value.is(Kind::boolean)) {
        key += std::to_string(value.integer());
    } else if (value.is(Kind::tuple)) {
        for (const auto& item : value.items()) {
            append_key(item, key, depth + 1);
        }
        key += ')';
    } else if (value.is(Kind::function)) {
        key += value.function().name;
    } else if (!value.is(Kind::none)) {
        value.refuse("hash");
    }
}

std::string key_of(const Value& value) {
    constexpr size_t longest_key = 4096;
    std::string key;
    append_key(value, key, 0);
    if (key.size() > longest_key) {
        value.refuse("hash");
    }
    return key;
}

}  // namespace

void check_length(size_t bytes) {
    if (bytes > longest_text) {
        throw Exhausted{msg::starlark::too_long({.megabytes = longest_text >> 20U})};
    }
}

void check_depth(int depth) {
    if (depth > deepest_value) {
        throw Exhausted{msg::starlark::too_deep()};
    }
}

Value::Value(std::string text) : kind_(Kind::text) {
    check_length(text.size());
    data_ = std::make_shared<const std::string>(std::move(text));
}

std::string Value::type() const {
    constexpr std::array names = {"NoneType", "bool", "int",    "string",   "list",
                                  "tuple",    "dict", "struct", "function", "unknown"};
    return is(Kind::record) ? record().type : names.at(static_cast<size_t>(kind_));
}

void Value::refuse(std::string_view operation) const {
    if (is(Kind::unknown)) {
        throw NotKnown();
    }
    throw Error{msg::starlark::bad_operation({.operation = std::string(operation), .type = type()})};
}

bool Value::truth() const {
    switch (kind_) {
        case Kind::none:
        case Kind::boolean:
        case Kind::integer:
            return std::get<int64_t>(data_) != 0;
        case Kind::text:
            return !text().empty();
        case Kind::list:
        case Kind::tuple:
            return !items().empty();
        case Kind::dict:
            return !dict().entries().empty();
        case Kind::unknown:
            throw NotKnown();
        default:
            return true;
    }
}

int64_t Value::integer() const {
    if (!is(Kind::integer) && !is(Kind::boolean)) {
        refuse("int");
    }
    return std::get<int64_t>(data_);
}

const std::string& Value::text() const {
    if (!is(Kind::text)) {
        refuse("string");
    }
    return *std::get<std::shared_ptr<const std::string>>(data_);
}

Values& Value::items() const {
    if (!is_sequence()) {
        refuse("list");
    }
    return *std::get<Values*>(data_);
}

Dict& Value::dict() const {
    if (!is(Kind::dict)) {
        refuse("dict");
    }
    return *std::get<Dict*>(data_);
}

Record& Value::record() const {
    if (!is(Kind::record)) {
        refuse("struct");
    }
    return *std::get<Record*>(data_);
}

const Function& Value::function() const {
    if (!is(Kind::function)) {
        refuse("()");
    }
    return *std::get<Function*>(data_);
}

bool Value::same_as(const Value& other) const {
    return kind_ == other.kind_ && (data_ == other.data_ || (is(Kind::text) && text() == other.text()));
}

const Value* Dict::find(const Value& key) const {
    const auto found = index_.find(key_of(key));
    if (found == index_.end() && partial_) {
        throw NotKnown();
    }
    return found == index_.end() ? nullptr : &entries_[found->second].second;
}

void Dict::set(const Value& key, Value value) {
    try {
        const auto [place, is_new] = index_.emplace(key_of(key), entries_.size());
        if (is_new) {
            entries_.emplace_back(key, std::move(value));
        } else {
            entries_[place->second].second = std::move(value);
        }
    } catch (const NotKnown&) {
        partial_ = true;
    }
}

void Dict::erase(const Value& key) {
    if (const auto node = index_.extract(key_of(key))) {
        entries_.erase(entries_.begin() + static_cast<ptrdiff_t>(node.mapped()));
        for (auto& [name, position] : index_) {
            position -= position > node.mapped() ? 1 : 0;
        }
    }
}

void Dict::add(const Dict& other) {
    partial_ = partial_ || other.partial_;
    for (const auto& [key, value] : Entries(other.entries_)) {
        set(key, value);
    }
}

const Value* Arguments::find(std::string_view name) const {
    const auto found = std::find_if(named.begin(), named.end(), [&](const auto& pair) { return pair.first == name; });
    return found == named.end() ? nullptr : &found->second;
}

Value Arguments::get(size_t position, std::string_view name, const Value& otherwise) const {
    const auto* value = position < positional.size() ? &positional[position] : find(name);
    return value != nullptr ? *value : otherwise;
}

const Value& Arguments::at(size_t position, std::string_view name) const {
    const auto* value = position < positional.size() ? &positional[position] : find(name);
    if (value == nullptr) {
        throw Error{msg::starlark::missing_argument({.name = name.empty() ? Text(position + 1) : std::string(name)})};
    }
    return *value;
}

void Heap::spend(size_t steps) {
    if (steps > left_) {
        left_ = 0;
        throw Exhausted{msg::starlark::too_many_steps({.steps = limit_})};
    }
    left_ -= steps;
}

void Heap::spend_on_text(size_t bytes) {
    check_length(bytes);
    spend(bytes / sizeof(Value));
}

Value Heap::list(Values items) {
    spend(items.size() + 1);
    return {Kind::list, &sequences_.emplace_back(std::move(items))};
}

Value Heap::tuple(Values items) {
    auto value = list(std::move(items));
    value.kind_ = Kind::tuple;
    return value;
}

Value Heap::texts(const Strings& texts) {
    spend(texts.size() * 2);
    return list(Values(texts.begin(), texts.end()));
}

Value Heap::dict() {
    spend(3);
    return {Kind::dict, &dicts_.emplace_back()};
}

Value Heap::record(Record record) {
    spend(6 + record.fields.size() * 3);
    spend_on_text(record.text.size());
    return {Kind::record, &records_.emplace_back(std::move(record))};
}

Value Heap::function(std::string name, std::function<Value(Arguments&)> call) {
    spend(5);
    return {Kind::function, &functions_.emplace_back(Function{std::move(name), std::move(call)})};
}

}  // namespace tensorup::starlark
