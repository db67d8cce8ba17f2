// The names that Bazel gives to WORKSPACE, MODULE.bazel and .bzl files, as far as they bear on downloads.

#include "bazel/evaluation.h"

namespace tensorup::bazel {
namespace {

/// Up to 0.19 all of these are built in. Later they are loaded from @bazel_tools, and mean the same.
const Strings& bazel_rule_names() {
    static const Strings names = {"http_archive",     "new_http_archive",     "http_file",
                                  "http_jar",         "git_repository",       "new_git_repository",
                                  "local_repository", "new_local_repository", "maven_jar"};
    return names;
}

Value nothing(starlark::Heap& heap) {
    return heap.function("ignored", [](Arguments&) { return Value(); });
}

/// `attr.label_list(default = ...)` gives a record with its kind and default.
Value attribute_module(starlark::Heap& heap) {
    return heap.record({"attr", "", {}, [&heap](const std::string& kind) {
                            return heap.function(kind, [&heap, kind](Arguments& arguments) {
                                const auto empty = kind.ends_with("list")   ? heap.list()
                                                   : kind.ends_with("dict") ? heap.dict()
                                                   : kind == "string"       ? Value("")
                                                   : kind == "int"          ? Value(int64_t{0})
                                                   : kind == "bool"         ? Value(false)
                                                                            : Value();
                                const auto* given = arguments.find("default");
                                return heap.record({kind, "", {{"default", given != nullptr ? *given : empty}}});
                            });
                        }});
}

}  // namespace

Value Evaluation::label_value(const Label& label) {
    const auto relative = heap_.function("relative", [this, label](Arguments& arguments) {
        return label_value(resolve(arguments.at(0).text(), label.text()));
    });
    // Written so that it means the same wherever it is read.
    return heap_.record({"Label",
                         (label.repository.empty() ? "@" : "") + label.text(),
                         {{"name", label.name}},
                         [label, relative](const std::string& field) -> std::optional<Value> {
                             const std::map<std::string, Value> fields = {
                                 {"package", label.package},
                                 {"workspace_name", label.repository},
                                 {"repo_name", label.repository},
                                 {"workspace_root", label.repository.empty() ? "" : "external/" + label.repository},
                                 {"relative", relative},
                                 {"same_package_label", relative}};
                             return fields.contains(field) ? std::optional(fields.at(field)) : std::nullopt;
                         }});
}

Value Evaluation::bazel_rule(const std::string& name) {
    return heap_.function(name, [this, name](Arguments& arguments) {
        declare({.maker = Repository::Maker::bazel, .rule_name = name, .attributes = arguments});
        return Value();
    });
}

std::optional<Value> Evaluation::bazel_tool(const Label& label, const std::string& symbol) {
    if (label.repository != "bazel_tools" || label.package != "tools/build_defs/repo") {
        return std::nullopt;
    }
    if (has(bazel_rule_names(), symbol)) {
        return bazel_rule(symbol);
    }
    if (symbol != "maybe") {
        return std::nullopt;
    }
    return heap_.function(symbol, [this](Arguments& given) {
        const auto rule = given.at(0, "repo_rule");
        const auto name = given.at(1, "name");
        Arguments arguments{{}, given.named};
        std::erase_if(arguments.named,
                      [](const auto& pair) { return pair.first == "repo_rule" || pair.first == "name"; });
        arguments.named.emplace_back("name", name);
        if (rule.is(Kind::unknown)) {
            unknown_call("maybe", arguments);
        } else if (!by_name_.contains(name.text())) {
            rule.function().call(arguments);
        }
        return Value();
    });
}

Value Evaluation::existing_rule(const std::string& name) {
    if (!by_name_.contains(name)) {
        return {};
    }
    const auto& repository = *by_name_.at(name);
    auto rule = heap_.dict();
    heap_.spend(4 * repository.attributes.named.size());
    rule.dict().set("kind", repository.rule_name);
    for (const auto& [key, value] : repository.attributes.named) {
        rule.dict().set(key, value);
    }
    return rule;
}

void Evaluation::define_workspace_names() {
    const auto define = [&](const char* name, std::function<Value(Arguments&)> call) {
        names_[name] = heap_.function(name, std::move(call));
    };
    for (const auto& name : bazel_rule_names()) {
        names_[name] = bazel_rule(name);
    }
    for (const char* name : {"bind", "register_toolchains", "register_execution_platforms", "local_config_platform",
                             "android_sdk_repository", "android_ndk_repository", "maven_server"}) {
        names_[name] = nothing(heap_);
    }
    define("existing_rule", [this](Arguments& arguments) { return existing_rule(arguments.at(0, "name").text()); });
    define("existing_rules", [this](Arguments&) {
        // Macros ask this over and over, for the names alone.
        auto rules = heap_.dict();
        heap_.spend(2 * by_name_.size());
        for (const auto& [name, repository] : by_name_) {
            rules.dict().set(name, Value::unknown());
        }
        return rules;
    });
    starlark::Record native{"native", "", {names_.begin(), names_.end()}};
    native.fields["bazel_version"] = inputs_.bazel_version.empty() ? Value::unknown() : inputs_.bazel_version;
    native.more = [](const std::string&) { return Value::unknown(); };
    names_["native"] = heap_.record(native);
    names_["attr"] = attribute_module(heap_);

    define("workspace", [this](Arguments& arguments) {
        workspace_name_ = arguments.at(0, "name").text();
        return Value();
    });
    define("Label", [this](Arguments& arguments) {
        const auto& text = arguments.at(0);
        return text.is(Kind::record) ? text : label_value(resolve(text.text(), interpreter_.place().file));
    });
    define("repository_rule", [this](Arguments& rule) {
        return heap_.function("repository_rule", [this, rule](Arguments& attributes) {
            declare({"", Repository::Maker::starlark, "repository_rule", rule, attributes});
            return Value();
        });
    });
    define("module_extension", [](Arguments& arguments) { return arguments.at(0, "implementation"); });
}

void Evaluation::define_module_names() {
    const auto define = [&](const char* name, std::function<Value(Arguments&)> call) {
        names_[name] = heap_.function(name, std::move(call));
    };
    const auto define_override = [&](const char* name, const char* rule) {
        define(name, [this, rule](Arguments& arguments) {
            arguments.named.emplace_back("name", arguments.at(0, "module_name"));
            return bazel_rule(rule).function().call(arguments);
        });
    };
    define_override("archive_override", "http_archive");
    define_override("git_override", "git_repository");
    define_override("local_path_override", "local_repository");
    define("module", [this](Arguments& arguments) {
        workspace_name_ = text_in(arguments.find(arguments.find("repo_name") != nullptr ? "repo_name" : "name"));
        return Value();
    });
    define("include", [this](Arguments& arguments) {
        run_file(resolve(arguments.at(0, "label").text(), ""));
        return Value();
    });
    // What other modules declare is in the lock file.
    const auto load_own = [this](const Arguments& arguments) {
        const auto repository = resolve(arguments.at(0).text(), "").repository;
        return repository.empty() || repository == "bazel_tools" ? load(arguments.at(0).text(), arguments.at(1).text())
                                                                 : Value::unknown();
    };
    define("use_repo_rule", load_own);
    define("use_extension", [this, load_own](Arguments& arguments) {
        if (const auto implementation = load_own(arguments); implementation.is(Kind::function)) {
            interpreter_.call(implementation, {{Value::unknown()}});
        }
        return Value::unknown();
    });
}

}  // namespace tensorup::bazel
