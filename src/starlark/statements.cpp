#include "messages/starlark.h"
#include "starlark/builtins.h"
#include "starlark/interpreter.h"
#include "starlark/operators.h"

namespace tensorup::starlark {
namespace {

/// Makes unknown whatever `other` does not hold alike.
void keep_common(Names& names, const Names& other) {
    for (const auto& [name, value] : other) {
        if (const auto [place, is_new] = names.emplace(name, value); !is_new && !place->second.same_as(value)) {
            place->second = Value::unknown();
        }
    }
}

/// Holds a count one higher for as long as it lives.
struct Raised {
    explicit Raised(int& counter) : count(++counter) {}
    Raised(const Raised&) = delete;
    Raised& operator=(const Raised&) = delete;
    ~Raised() { --count; }

    int& count;
};

}  // namespace

Interpreter::Interpreter(Heap& heap, Host& host) : heap_(heap), host_(host), universe_(universe(heap)) {}

Interpreter::Entered::Entered(Interpreter& interpreter, const std::string* file)
    : interpreter_(interpreter), has_frame_(file != nullptr) {
    interpreter_.heap_.spend(1);
    // A frame takes more of the machine's stack than an expression does.
    if (interpreter_.depth_ + 3 * static_cast<int>(interpreter_.frames_.size()) >= deepest_evaluation) {
        throw Exhausted{msg::starlark::too_deep()};
    }
    ++interpreter_.depth_;
    if (has_frame_) {
        interpreter_.frames_.push_back({file, 1});
    }
}

Interpreter::Entered::~Entered() {
    --interpreter_.depth_;
    if (has_frame_) {
        interpreter_.frames_.pop_back();
    }
}

std::vector<Place> Interpreter::stack() const {
    std::vector<Place> places;
    places.reserve(frames_.size());
    for (const auto& frame : frames_) {
        places.push_back({*frame.file, frame.line});
    }
    return places;
}

bool Interpreter::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        host_.problem(place(), error.what);
    } catch (const Stop& stop) {
        host_.problem(place(), stop.what);
    } catch (const Exhausted& exhausted) {
        host_.problem(place(), exhausted.what);
    } catch (const NotKnown&) {
        return true;
    }
    return false;
}

const Names* Interpreter::run_file(const std::string& file, std::string_view source) {
    try {
        if (source.size() > largest_source) {
            throw SyntaxError{1, msg::starlark::too_long({.megabytes = largest_source >> 20U})};
        }
        files_.push_back({file, parse(source), std::make_shared<Scope>()});
    } catch (const SyntaxError& error) {
        host_.problem({file, error.line}, error.what);
        return nullptr;
    }
    const auto& entry = files_.back();
    attempt([&] {
        const Entered entered(*this, &entry.name);
        for (const auto& statement : entry.tree.parts) {
            attempt([&] { run(statement, entry.scope); });
            // With no steps left, every statement would say so.
            if (heap_.is_spent()) {
                break;
            }
        }
    });
    return &entry.scope->names;
}

std::optional<Value> Interpreter::call(const Value& function, Arguments arguments) {
    auto result = Value::unknown();
    return attempt([&] { result = function.function().call(arguments); }) ? std::optional(result) : std::nullopt;
}

Interpreter::Flow Interpreter::run(const Node& statement, const ScopePointer& scope) {
    const Entered entered(*this);
    frames_.back().line = statement.form == Form::block ? frames_.back().line : statement.line;
    try {
        return run_unguarded(statement, scope);
    } catch (const Error& error) {
        host_.problem(place(), error.what);
    } catch (const NotKnown&) {
        // There is nothing to report: whatever depends on it is unknown in turn.
    }
    if (statement.form == Form::assign) {
        attempt([&] { assign(statement.parts[0], Value::unknown(), scope); });
    } else if (statement.form == Form::jump) {
        give_result(Value::unknown());
        return Flow::leave_function;
    }
    return Flow::next;
}

Interpreter::Flow Interpreter::run_unguarded(const Node& statement, const ScopePointer& scope) {
    const auto& parts = statement.parts;
    switch (statement.form) {
        case Form::block:
            for (const auto& part : parts) {
                if (const auto flow = run(part, scope); flow != Flow::next) {
                    return flow;
                }
            }
            break;
        case Form::branch: {
            const auto condition = evaluate(parts[0], scope);
            return condition.is(Kind::unknown) ? run_both_ways(parts[1], parts[2], scope)
                                               : run(parts[condition.truth() ? 1 : 2], scope);
        }
        case Form::loop:
            return run_loop(statement, scope);
        case Form::jump:
            if (statement.text != "return") {
                return statement.text == "break" ? Flow::leave_loop : Flow::next_turn;
            }
            give_result(evaluate(parts[0], scope));
            return Flow::leave_function;
        case Form::assign:
            run_assignment(statement, scope);
            break;
        case Form::load:
            for (const auto& symbol : parts) {
                auto value = host_.load(statement.text, symbol.parts[0].value.text());
                scope->names[symbol.text] = std::move(value);
            }
            break;
        default:
            evaluate(statement, scope);
    }
    return Flow::next;
}

void Interpreter::give_result(const Value& value) {
    auto& result = frames_.back().result;
    result = !result || result->same_as(value) ? value : Value::unknown();
}

Interpreter::Flow Interpreter::guess(const Node& block, const ScopePointer& scope) {
    const Raised guessing(guesses_);
    try {
        return run(block, scope);
    } catch (const Stop&) {
        // A build that works does not come this way.
        return Flow::leave_function;
    }
}

Interpreter::Flow Interpreter::run_both_ways(const Node& one, const Node& other, const ScopePointer& scope) {
    heap_.spend(3 * scope->names.size());
    auto after_one = scope->names;
    const auto first = guess(one, scope);
    std::swap(after_one, scope->names);
    const auto second = guess(other, scope);
    if (second == Flow::leave_function) {
        scope->names = std::move(after_one);
        return first;
    }
    if (first != Flow::leave_function) {
        keep_common(scope->names, after_one);
    }
    return first == second || first == Flow::leave_function ? second : Flow::next;
}

Interpreter::Flow Interpreter::run_loop(const Node& loop, const ScopePointer& scope) {
    const auto sequence = evaluate(loop.parts[1], scope);
    if (sequence.is(Kind::unknown)) {
        assign(loop.parts[0], sequence, scope);
        run_both_ways(loop.parts[2], Node{Form::block}, scope);
        return Flow::next;
    }
    for (const auto& item : elements(heap_, sequence)) {
        assign(loop.parts[0], item, scope);
        const auto flow = run(loop.parts[2], scope);
        if (flow == Flow::leave_loop || flow == Flow::leave_function) {
            return flow == Flow::leave_loop ? Flow::next : flow;
        }
    }
    return Flow::next;
}

void Interpreter::run_assignment(const Node& statement, const ScopePointer& scope) {
    const auto& target = statement.parts[0];
    const auto& sign = statement.text;
    auto value = evaluate(statement.parts[1], scope);
    if (!sign.empty()) {
        const auto old = evaluate(target, scope);
        if ((sign == "+" && old.is(Kind::list)) || (sign == "|" && old.is(Kind::dict))) {
            (sign == "+" ? list_method("extend") : dict_method("update"))(heap_, old, {{value}});
            value = old;
        } else {
            value = binary(heap_, sign, old, value);
            heap_.spend_on_text(value.is(Kind::text) ? value.text().size() : 0);
        }
    }
    assign(target, value, scope);
}

void Interpreter::assign(const Node& target, const Value& value, const ScopePointer& scope) {
    const auto& parts = target.parts;
    if (target.form == Form::name) {
        scope->names[target.text] = value;
    } else if (target.form == Form::index) {
        const auto object = evaluate(parts[0], scope);
        const auto index = evaluate(parts[1], scope);
        heap_.spend(4);
        if (object.is(Kind::dict)) {
            object.dict().set(index, value);
        } else {
            object.items()[position(index, object.items().size())] = value;
        }
    } else if (target.form == Form::tuple || target.form == Form::list) {
        const auto items = value.is(Kind::unknown) ? Values(parts.size(), value) : elements(heap_, value);
        if (items.size() != parts.size()) {
            throw Error{msg::starlark::bad_value({.operation = "=", .value = value.type()})};
        }
        for (size_t i = 0; i < parts.size(); ++i) {
            assign(parts[i], items[i], scope);
        }
    } else {
        value.refuse("=");
    }
}

}  // namespace tensorup::starlark
