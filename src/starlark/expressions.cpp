#include "messages/starlark.h"
#include "starlark/builtins.h"
#include "starlark/interpreter.h"
#include "starlark/operators.h"

namespace tensorup::starlark {

Value Interpreter::evaluate(const Node& node, const ScopePointer& scope) {
    const Entered entered(*this);
    if (node.form == Form::literal || node.form == Form::absent) {
        return node.value;
    }
    if (node.form == Form::name) {
        return look_up(node.text, scope);
    }
    try {
        auto value = compute(node, scope);
        const bool is_new_text = value.is(Kind::text) && node.form != Form::index && node.form != Form::dot;
        heap_.spend_on_text(is_new_text ? value.text().size() : 0);
        return value;
    } catch (const NotKnown&) {
        return Value::unknown();
    }
}

Values Interpreter::evaluate_all(const Node& node, const ScopePointer& scope) {
    Values values;
    values.reserve(node.parts.size());
    for (const auto& part : node.parts) {
        values.push_back(evaluate(part, scope));
    }
    return values;
}

Value Interpreter::look_up(const std::string& name, const ScopePointer& scope) {
    for (const auto* level = scope.get(); level != nullptr; level = level->outer.get()) {
        if (const auto found = level->names.find(name); found != level->names.end()) {
            return found->second;
        }
    }
    const auto found = universe_.find(name);
    return found != universe_.end() ? found->second : host_.predeclared(name);
}

Value Interpreter::compute(const Node& node, const ScopePointer& scope) {
    switch (node.form) {
        case Form::call:
            return evaluate_call(node, scope);
        case Form::function:
            return define(node, scope);
        case Form::choice:
            return evaluate(node.parts[evaluate(node.parts[0], scope).truth() ? 1 : 2], scope);
        case Form::comprehension: {
            auto result = node.text == "[" ? heap_.list() : heap_.dict();
            comprehend(node, 1, std::make_shared<Scope>(Scope{{}, scope}), result);
            return result;
        }
        default:
            if (node.form == Form::binary && (node.text == "and" || node.text == "or")) {
                return evaluate_logic(node, scope);
            }
    }
    auto values = evaluate_all(node, scope);
    switch (node.form) {
        case Form::list:
            return heap_.list(std::move(values));
        case Form::tuple:
            return heap_.tuple(std::move(values));
        case Form::dict: {
            auto dict = heap_.dict();
            dict_method("update")(heap_, dict, {{heap_.list(std::move(values))}});
            return dict;
        }
        case Form::unary:
            return unary(node.text, values[0]);
        case Form::binary:
            return binary(heap_, node.text, values[0], values[1]);
        case Form::index:
            return subscript(values[0], values[1]);
        case Form::slice:
            return slice(heap_, values[0], values[1], values[2], values[3]);
        default:
            if (auto found = attribute(heap_, values[0], node.text)) {
                return *found;
            }
            values[0].refuse("." + node.text);
    }
}

Value Interpreter::evaluate_logic(const Node& node, const ScopePointer& scope) {
    const bool decisive = node.text == "or";
    auto left = evaluate(node.parts[0], scope);
    if (!left.is(Kind::unknown)) {
        return left.truth() == decisive ? left : evaluate(node.parts[1], scope);
    }
    // A test that is decided by its second half is decided whatever the first says.
    auto right = evaluate(node.parts[1], scope);
    return right.is(Kind::boolean) && right.truth() == decisive ? right : left;
}

void Interpreter::comprehend(const Node& node, size_t clause, const ScopePointer& scope, const Value& result) {
    const Entered entered(*this);
    if (clause == node.parts.size()) {
        const auto item = evaluate(node.parts[0], scope);
        if (result.is(Kind::list)) {
            result.items().push_back(item);
        } else {
            result.dict().set(item.items()[0], item.items()[1]);
        }
        return;
    }
    const auto& parts = node.parts[clause].parts;
    const auto value = evaluate(parts.back(), scope);
    if (node.parts[clause].form == Form::if_clause) {
        return value.truth() ? comprehend(node, clause + 1, scope, result) : void();
    }
    for (const auto& item : elements(heap_, value)) {
        assign(parts[0], item, scope);
        comprehend(node, clause + 1, scope, result);
    }
}

Value Interpreter::evaluate_call(const Node& node, const ScopePointer& scope) {
    const auto callee = evaluate(node.parts[0], scope);
    Arguments arguments;
    bool complete = true;
    for (size_t i = 1; i < node.parts.size(); ++i) {
        const auto& name = node.parts[i].text;
        auto value = evaluate(node.parts[i].parts[0], scope);
        if (name.starts_with('*') && value.is(Kind::unknown)) {
            complete = false;
        } else if (name == "*") {
            append(arguments.positional, elements(heap_, value));
        } else if (name == "**") {
            for (const auto& [key, item] : value.dict().entries()) {
                heap_.spend(2 + key.text().size() / 8);
                arguments.named.emplace_back(key.text(), item);
            }
        } else if (name.empty()) {
            arguments.positional.push_back(std::move(value));
        } else {
            arguments.named.emplace_back(name, std::move(value));
        }
    }
    frames_.back().line = node.line;
    if (complete && !callee.is(Kind::unknown)) {
        return callee.function().call(arguments);
    }
    host_.unknown_call(node.parts[0].text, arguments);
    return Value::unknown();
}

Value Interpreter::define(const Node& function, const ScopePointer& scope) {
    Values defaults;
    for (size_t i = 1; i < function.parts.size(); ++i) {
        defaults.push_back(evaluate(function.parts[i].parts[0], scope));
    }
    // The function keeps the scope alive.
    heap_.spend(defaults.size() + (scope->outer ? 2 * scope->names.size() : 0));
    const auto* file = frames_.back().file;
    return heap_.function(function.text, [this, &function, scope, defaults, file](Arguments& arguments) {
        const auto inner = std::make_shared<Scope>(Scope{{}, scope});
        bind(function, defaults, arguments, inner->names);
        const Entered entered(*this, file);
        try {
            if (run(function.parts[0], inner) != Flow::leave_function) {
                give_result({});
            }
        } catch (const Stop& stop) {
            if (is_guessing() || !host_.is_lenient()) {
                throw;
            }
            host_.problem(place(), stop.what);
        }
        return frames_.back().result.value_or(Value::unknown());
    });
}

void Interpreter::bind(const Node& function, const Values& defaults, const Arguments& arguments, Names& names) {
    heap_.spend((1 + defaults.size()) * (1 + arguments.named.size() / 8));
    const auto& given = arguments.positional;
    size_t used = 0;
    std::string rest_by_name;
    for (size_t i = 0; i < defaults.size(); ++i) {
        const auto& parameter = function.parts[i + 1];
        const auto& name = parameter.text;
        if (name.starts_with("**")) {
            rest_by_name = name.substr(2);
        } else if (name.starts_with('*')) {
            names[name.substr(1)] = heap_.tuple({given.begin() + static_cast<ptrdiff_t>(used), given.end()});
            used = given.size();
        } else if (used < given.size()) {
            names[name] = given[used++];
        } else {
            const bool optional = parameter.parts[0].form != Form::absent;
            names[name] = optional ? arguments.get(used, name, defaults[i]) : arguments.at(used, name);
        }
    }
    if (used < given.size()) {
        throw Error{msg::starlark::extra_argument({.function = function.text, .name = used + 1})};
    }
    const auto rest = rest_by_name.empty() ? Value() : heap_.dict();
    for (const auto& [name, value] : arguments.named) {
        if (!names.contains(name) && rest_by_name.empty()) {
            throw Error{msg::starlark::extra_argument({.function = function.text, .name = name})};
        }
        if (!names.contains(name)) {
            heap_.spend(4);
            rest.dict().set(name, value);
        }
    }
    names[rest_by_name] = rest;
}

}  // namespace tensorup::starlark
