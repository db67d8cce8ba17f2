#include "bazel/context.h"

#include <utility>

#include "starlark/builtins.h"
#include "starlark/format.h"

namespace tensorup::bazel {
namespace {

std::string prefix_to_strip(const Arguments& arguments, size_t position) {
    const auto prefix = arguments.get(position, "stripPrefix", arguments.get(position, "strip_prefix"));
    return text_in(&prefix);
}

}  // namespace

Value Context::as_value(const std::shared_ptr<Context>& context) {
    static const std::map<std::string, Value (Context::*)(const Arguments&)> methods = {
        {"delete", &Context::ignore},   {"download", &Context::download},
        {"execute", &Context::execute}, {"download_and_extract", &Context::download_and_extract},
        {"extract", &Context::extract}, {"file", &Context::file},
        {"getenv", &Context::getenv},   {"patch", &Context::patch},
        {"path", &Context::path},       {"read", &Context::read},
        {"symlink", &Context::symlink}, {"template", &Context::fill_template},
        {"watch", &Context::ignore},    {"report_progress", &Context::ignore}};
    const auto more = [context](const std::string& name) {
        if (!methods.contains(name)) {
            return Value::unknown();
        }
        return context->heap_.function(name, [context, method = methods.at(name)](Arguments& arguments) {
            context->heap_.spend(20);
            return (*context.*method)(arguments);
        });
    };
    const Value name = context->repository_.name;
    return context->heap_.record({"repository_ctx",
                                  "",
                                  {{"name", name},
                                   {"original_name", name},
                                   {"attr", context->attributes()},
                                   {"os", context->system()},
                                   {"workspace_root", context->path_value("/@")}},
                                  more});
}

Value Context::as_labels(const Value& value, int depth) {
    starlark::check_depth(depth);
    if (value.is(Kind::text)) {
        return evaluation_.label_value(evaluation_.resolve(value.text(), ""));
    }
    if (!value.is_sequence() && !value.is(Kind::dict)) {
        return value;
    }
    auto result = value.is_sequence() ? heap_.list(value.items()) : heap_.dict();
    if (value.is_sequence()) {
        for (auto& item : result.items()) {
            item = as_labels(item, depth + 1);
        }
        return result;
    }
    for (const auto& [key, item] : value.dict().entries()) {
        result.dict().set(as_labels(key, depth + 1), item);
    }
    return result;
}

Value Context::attributes() {
    starlark::Record record{"struct", "", {repository_.attributes.named.begin(), repository_.attributes.named.end()}};
    const auto* declared = repository_.rule.find("attrs");
    if (declared == nullptr || !declared->is(Kind::dict)) {
        return heap_.record(record);
    }
    for (const auto& [name, kind] : declared->dict().entries()) {
        auto& value = record.fields[name.text()];
        if (value.is(Kind::none)) {
            value = starlark::attribute(heap_, kind, "default").value_or(value);
        }
        if (kind.type().starts_with("label")) {
            value = as_labels(value);
        }
    }
    return heap_.record(record);
}

Value Context::system() {
    const auto& inputs = evaluation_.inputs_;
    auto& variables = evaluation_.names_["os.environ"];
    if (variables.is(Kind::none)) {
        variables = heap_.dict();
        for (const auto& [name, value] : inputs.variables) {
            variables.dict().set(name, value);
        }
    }
    // As Java spells them.
    return heap_.record({"repository_os",
                         "",
                         {{"name", inputs.os == Os::windows ? "windows 10" : "linux"},
                          {"arch", inputs.arch == "x86_64" ? "amd64" : inputs.arch},
                          {"environ", variables}}});
}

std::string Context::locate(const Value& path) const {
    if (path.type() == "Label") {
        return evaluation_.resolve(path.record().text, "").path();
    }
    const auto& text = path.is(Kind::record) ? path.record().text : path.text();
    heap_.spend(text.size() / 4);
    return overlay_path(root(), text);
}

Value Context::path_value(const std::string& path) {
    return heap_.record({"path", path, {}, [context = *this, path](const std::string& field) mutable {
                             return context.path_field(path, field);
                         }});
}

std::optional<Value> Context::path_field(const std::string& path, const std::string& field) {
    if (field == "basename") {
        return file_name_of(path);
    }
    if (field == "dirname" || field == "realpath") {
        return path_value(overlay_path(path, field == "dirname" ? ".." : "."));
    }
    if (field == "exists") {
        const auto there = disk_.exists(path);
        return there ? Value(*there) : Value::unknown();
    }
    if (field != "get_child") {
        return Value::unknown();
    }
    return heap_.function(field, [context = *this, path](Arguments& arguments) mutable {
        auto child = path;
        for (const auto& part : arguments.positional) {
            context.heap_.spend((child.size() + part.text().size()) / 4);
            child = overlay_path(child, part.text());
        }
        return context.path_value(child);
    });
}

Value Context::note(const Arguments& arguments, size_t place_of_id, std::optional<std::string>& hash) {
    const auto sha256 = arguments.get(2, "sha256", "");
    const auto* integrity = arguments.find("integrity");
    const auto id = arguments.get(place_of_id, "canonical_id");
    const bool by_integrity = integrity != nullptr && !sha256.is(Kind::unknown) && !sha256.truth();
    heap_.spend(500);
    hash = note_download(repository_, arguments.at(0, "url"), by_integrity ? *integrity : sha256, text_in(&id));
    auto outcome = heap_.record(
        {"struct",
         "",
         {{"success", true}, {"sha256", hash ? *hash : Value::unknown()}, {"integrity", Value::unknown()}}});
    const auto* blocks = arguments.find("block");
    if (blocks == nullptr || blocks->truth()) {
        return outcome;
    }
    return heap_.record(
        {"PendingDownload", "", {{"wait", heap_.function("wait", [outcome](Arguments&) { return outcome; })}}});
}

Value Context::download(const Arguments& arguments) {
    std::optional<std::string> hash;
    auto outcome = note(arguments, 5, hash);
    const auto output = locate(arguments.get(1, "output", ""));
    if (hash) {
        disk_.place_download(output, *hash);
    } else {
        disk_.place_text(output, std::nullopt);
    }
    return outcome;
}

Value Context::download_and_extract(const Arguments& arguments) {
    std::optional<std::string> hash;
    auto outcome = note(arguments, 6, hash);
    const auto output = locate(arguments.get(1, "output", ""));
    if (hash) {
        disk_.place_members(output, *hash, prefix_to_strip(arguments, 4));
    } else {
        disk_.place_unknown(output);
    }
    return outcome;
}

Value Context::extract(const Arguments& arguments) {
    const auto output = locate(arguments.get(1, "output", ""));
    if (const auto hash = disk_.download_at(locate(arguments.at(0, "archive")))) {
        disk_.place_members(output, *hash, prefix_to_strip(arguments, 2));
    } else {
        disk_.place_unknown(output);
    }
    return {};
}

/// The few commands by which rules choose a download for the machine are answered from what is known of it.
Value Context::execute(const Arguments& arguments) {
    const auto& inputs = evaluation_.inputs_;
    const auto command = join(texts_in(&arguments.at(0, "arguments")), " ");
    const auto on_linux = [&](const std::string& text) { return inputs.os == Os::linux ? text + "\n" : ""; };
    const std::map<std::string, std::string> answers = {
        {"uname", on_linux("Linux")},
        {"uname -s", on_linux("Linux")},
        {"uname -m", on_linux(inputs.arch)},
        {"python3 --version", inputs.system_python.empty() ? "" : "Python " + inputs.system_python + "\n"}};
    if (answers.contains(command) && !answers.at(command).empty()) {
        return heap_.record(
            {"exec_result", "", {{"return_code", int64_t{0}}, {"stdout", answers.at(command)}, {"stderr", ""}}});
    }
    if (!std::exchange(ran_program_, true)) {
        disk_.place_unknown(root());
    }
    return Value::unknown();
}

Value Context::file(const Arguments& arguments) {
    const auto content = arguments.get(1, "content", "");
    const auto path = locate(arguments.at(0, "path"));
    const bool known = content.is(Kind::text) && !evaluation_.interpreter_.is_guessing();
    heap_.spend_on_text(known ? content.text().size() : 0);
    disk_.place_text(path, known ? std::optional(content.text()) : std::nullopt);
    return {};
}

Value Context::fill_template(const Arguments& arguments) {
    auto content = Value::unknown();
    const auto substitutions = arguments.get(2, "substitutions", heap_.dict());
    if (may_declare(locate(arguments.at(0, "path"))) && substitutions.is(Kind::dict)) {
        content = read({{arguments.at(1, "template")}});
        for (const auto& [from, to] : substitutions.dict().entries()) {
            if (content.is(Kind::text) &&
                starlark::find_text(heap_, content.text(), from.text()) != std::string::npos) {
                content = to.is(Kind::text) ? starlark::text_method("replace")(heap_, content, {{from, to}})
                                            : Value::unknown();
            }
        }
    }
    return file({{arguments.at(0, "path"), content}});
}

Value Context::getenv(const Arguments& arguments) {
    const auto& variables = evaluation_.inputs_.variables;
    const auto found = variables.find(arguments.at(0, "name").text());
    return found != variables.end() ? Value(found->second) : arguments.get(1, "default");
}

Value Context::ignore(const Arguments& /*arguments*/) {
    return {};
}

Value Context::patch(const Arguments& arguments) {
    disk_.place_patch(root(), locate(arguments.at(0, "patch_file")),
                      static_cast<int>(arguments.get(1, "strip", int64_t{0}).integer()));
    return {};
}

Value Context::path(const Arguments& arguments) {
    return path_value(locate(arguments.at(0, "path")));
}

Value Context::read(const Arguments& arguments) {
    auto found = disk_.read(locate(arguments.at(0, "path")));
    heap_.spend_on_text(found.text.size());
    return found.state == OverlayFile::State::found ? Value(std::move(found.text)) : Value::unknown();
}

Value Context::symlink(const Arguments& arguments) {
    const auto target = arguments.get(0, "target", arguments.get(0, "from"));
    const auto link = arguments.get(1, "link_name", arguments.get(1, "to"));
    if (link.is(Kind::unknown)) {
        disk_.place_unknown(root());
    } else {
        disk_.place_link(locate(link), target.is(Kind::unknown) ? "" : locate(target));
    }
    return {};
}

}  // namespace tensorup::bazel
