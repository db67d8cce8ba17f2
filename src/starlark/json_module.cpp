#include <nlohmann/json.hpp>

#include "messages/starlark.h"
#include "starlark/builtins.h"

namespace tensorup::starlark {
namespace {

Value from_document(Heap& heap, const nlohmann::json& json) {
    heap.spend(4);
    if (json.is_structured()) {
        auto result = json.is_array() ? heap.list() : heap.dict();
        for (const auto& item : json.items()) {
            if (json.is_array()) {
                result.items().push_back(from_document(heap, item.value()));
            } else {
                result.dict().set(item.key(), from_document(heap, item.value()));
            }
        }
        return result;
    }
    if (json.is_string()) {
        return json.get<std::string>();
    }
    if (json.is_number()) {
        return json.is_number_integer() ? Value(json.get<int64_t>()) : Value::unknown();
    }
    return json.is_boolean() ? Value(json.get<bool>()) : Value();
}

nlohmann::json to_document(Heap& heap, const Value& value, int depth) {
    check_depth(depth);
    heap.spend(4);
    auto json = value.is_sequence() ? nlohmann::json::array() : nlohmann::json::object();
    if (value.is_sequence()) {
        for (const auto& item : value.items()) {
            json.push_back(to_document(heap, item, depth + 1));
        }
    } else if (value.is(Kind::dict)) {
        for (const auto& [key, item] : value.dict().entries()) {
            json[key.text()] = to_document(heap, item, depth + 1);
        }
    } else if (value.is(Kind::record)) {
        for (const auto& [key, item] : value.record().fields) {
            json[key] = to_document(heap, item, depth + 1);
        }
    } else if (value.is(Kind::text)) {
        heap.spend_on_text(value.text().size());
        json = value.text();
    } else if (value.is(Kind::boolean)) {
        json = value.truth();
    } else {
        json = value.is(Kind::none) ? nlohmann::json() : nlohmann::json(value.integer());
    }
    return json;
}

Value decode(Heap& heap, const Arguments& arguments) {
    const auto& text = arguments.at(0, "x").text();
    heap.spend(text.size() / 8);
    const auto within_limit = [](int depth, auto /*event*/, const auto& /*parsed*/) {
        check_depth(depth);
        return true;
    };
    const auto json = nlohmann::json::parse(text, within_limit, false);
    if (!json.is_discarded()) {
        return from_document(heap, json);
    }
    if (arguments.positional.size() > 1 || arguments.find("default") != nullptr) {
        return arguments.at(1, "default");
    }
    throw Error{msg::starlark::bad_value({.operation = "json.decode", .value = "string"})};
}

}  // namespace

Value json_module(Heap& heap) {
    const auto encoder = [&heap](int indent) {
        return heap.function("encode", [&heap, indent](Arguments& arguments) -> Value {
            return to_document(heap, arguments.at(0, "x"), 0)
                .dump(indent, '\t', false, nlohmann::json::error_handler_t::replace);
        });
    };
    return heap.record({"json",
                        "",
                        {{"decode", heap.function("decode", [&heap](Arguments& a) { return decode(heap, a); })},
                         {"encode", encoder(-1)},
                         {"encode_indent", encoder(1)}}});
}

}  // namespace tensorup::starlark
