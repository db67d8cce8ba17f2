#include "project/code.h"

#include <map>
#include <set>

#include "project/python_syntax.h"
#include "project/use_list.h"

namespace tensorup {
namespace {

constexpr size_t longest_dotted_name = 200;
constexpr size_t most_star_imports = 12;

bool is_identifier(const PythonToken& token) {
    return token.kind == PythonToken::Kind::name;
}

bool token_is(PythonTokens tokens, size_t at, std::string_view word) {
    return at < tokens.size() && tokens[at].is(word);
}

/// Where "a.b.c" ends.
size_t end_of_dots(PythonTokens tokens, size_t at) {
    for (++at; token_is(tokens, at, ".") && at + 1 < tokens.size() && is_identifier(tokens[at + 1]);) {
        at += 2;
    }
    return at;
}

std::string joined_tokens(PythonTokens tokens) {
    std::string text;
    for (size_t i = 0; i < tokens.size() && text.size() <= longest_dotted_name; ++i) {
        text += tokens[i].text;
    }
    return text;
}

bool is_indexed_package(std::string_view name) {
    const auto top = name.substr(0, name.find('.'));
    return top == "tensorflow" || top == "keras";
}

bool opens_block(const PythonToken& first) {
    static const std::set<std::string_view> words = {"case", "class",   "def", "elif", "else",  "except",
                                                     "for",  "finally", "if",  "try",  "while", "with"};
    return is_identifier(first) && words.contains(first.text);
}

bool is_model_method(std::string_view name) {
    static const std::set<std::string_view> names = {
        "compile", "evaluate",        "evaluate_generator", "fit",         "fit_generator",
        "predict", "predict_classes", "predict_generator",  "save_weights"};
    return names.contains(name);
}

class CodeReader {
  public:
    void read(std::string_view source, int cell) {
        cell_ = cell;
        for_each_python_line(source, [&](size_t indent, PythonTokens line) { read_line(indent, line); });
    }

    Code finish() {
        if (asks_for_accuracy_ && acc_line_ > 0) {
            uses_.begin_statement(0, {});
            uses_.add({"history_with_acc", Use::Kind::of_keras, Use::Need::sometimes, acc_line_});
        }
        code_.uses = uses_.finish();
        std::erase_if(code_.uses, [&](const Use& use) { return is_own(use); });
        if (old_builtin_.line > 0 && !defined_.contains(old_builtin_.text)) {
            code_.pythons.push_back({"<3", old_builtin_.line});
        }
        return std::move(code_);
    }

  private:
    struct Alias {
        /// Empty where the name now means something of the code's own.
        std::string target;
        /// The position of its import among the uses.
        size_t import = 0;
    };

    int line_of(const PythonToken& token) const { return cell_ > 0 ? cell_ : token.line; }

    /// Whether the code itself defines or sets what looked like a name from elsewhere.
    bool is_own(const Use& use) const {
        if (use.kind == Use::Kind::guess || use.kind == Use::Kind::of_keras) {
            return defined_.contains(std::string_view(use.name).substr(use.name.rfind('.') + 1));
        }
        for (auto name = std::string_view(use.name); use.kind == Use::Kind::attribute && contains(name, ".");
             name = name.substr(0, name.rfind('.'))) {
            if (defined_.contains(name)) {
                return true;
            }
        }
        return false;
    }

    void read_line(size_t indent, PythonTokens line) {
        if (line[0].kind == PythonToken::Kind::shell) {
            code_.shell_lines.push_back({std::string(line[0].text), line_of(line[0])});
            return;
        }
        line = line.subspan(line[0].is("async") ? 1 : 0);
        while (!line.empty()) {
            const bool is_head = opens_block(line[0]);
            const auto end = std::find_if(line.begin(), line.end(), [&](const PythonToken& token) {
                return token.depth == 0 && token.is(is_head ? ":" : ";");
            });
            if (const PythonTokens statement(line.begin(), end); !statement.empty()) {
                read_statement(indent, statement, is_head);
            }
            indent += is_head ? 1 : 0;
            line = PythonTokens(end == line.end() ? end : end + 1, line.end());
        }
    }

    void read_statement(size_t indent, PythonTokens tokens, bool is_head) {
        uses_.begin_statement(indent, tokens);
        scopes_.resize(uses_.function_depth() + 1);
        note_python(python_bound_of(tokens, lazy_annotations_), tokens[0]);
        if (tokens[0].is("import")) {
            read_imports(tokens.subspan(1), "");
        } else if (tokens[0].is("from")) {
            const auto end = std::find_if(tokens.begin(), tokens.end(), [](const auto& t) { return t.is("import"); });
            const auto module = joined_tokens({tokens.begin() + 1, end});
            if (end != tokens.end() && !module.empty()) {
                read_imports({end + 1, tokens.end()}, module);
            }
        } else {
            read_expressions(tokens);
        }
        if (is_head) {
            uses_.open_block(indent, tokens);
            scopes_.resize(uses_.function_depth() + 1);
            bind_names_of_head(tokens);
        }
    }

    void note_python(std::string_view bound, const PythonToken& token) {
        const auto is_noted = [&](const NumberedText& one) { return one.text == bound; };
        if (!bound.empty() && std::none_of(code_.pythons.begin(), code_.pythons.end(), is_noted)) {
            code_.pythons.push_back({std::string(bound), line_of(token)});
        }
    }

    void read_imports(PythonTokens tokens, const std::string& from) {
        if (!from.empty() && !tokens.empty()) {
            uses_.add({.name = from, .line = line_of(tokens[0])});
        }
        for (size_t at = 0; at < tokens.size(); ++at) {
            if (tokens[at].is("*")) {
                add_star_import(from);
            }
            if (!is_identifier(tokens[at])) {
                continue;
            }
            const auto end = end_of_dots(tokens, at);
            const auto prefix = from.empty() || from.ends_with('.') ? from : from + ".";
            const auto name = prefix + joined_tokens(tokens.subspan(at, end - at));
            const auto import =
                uses_.add({name, from.empty() ? Use::Kind::module : Use::Kind::imported, {}, line_of(tokens[at])});
            const bool is_renamed = token_is(tokens, end, "as") && end + 1 < tokens.size();
            const auto bound = tokens[is_renamed ? end + 1 : at].text;
            bind(bound, {is_renamed || !from.empty() ? name : std::string(bound), import});
            defined_.emplace(bound == "xrange" || bound == "raw_input" ? bound : "");
            lazy_annotations_ = lazy_annotations_ || name == "__future__.annotations";
            at = is_renamed ? end + 1 : end - 1;
        }
    }

    void add_star_import(const std::string& module) {
        if (!is_indexed_package(module)) {
            // It may bring that module's `tf` with it.
            scopes_[0].try_emplace("tf", Alias{"tensorflow", no_import});
        } else if (stars_.size() < most_star_imports && !has(stars_, module)) {
            stars_.push_back(module);
        }
    }

    void bind(std::string_view name, Alias alias) {
        alias.target = alias.target.starts_with('.') ? "" : alias.target;
        if (!alias.target.empty() || find_alias(name) != nullptr) {
            scopes_.back().insert_or_assign(std::string(name), std::move(alias));
        }
    }

    void define(std::string_view name) {
        bind(name, {});
        if (!stars_.empty() || is_model_method(name) || name == "xrange" || name == "raw_input") {
            defined_.emplace(name);
        }
    }

    const Alias* find_alias(std::string_view name) const {
        for (size_t i = scopes_.size(); i-- > 0;) {
            if (const auto found = scopes_[i].find(name); found != scopes_[i].end()) {
                return found->second.target.empty() ? nullptr : &found->second;
            }
        }
        return nullptr;
    }

    /// A function's parameters, and the names after `for` and `as`.
    void bind_names_of_head(PythonTokens head) {
        const bool is_function = head[0].is("def");
        for (size_t i = 1; i < head.size() && !(head[0].is("for") && head[i].is("in")); ++i) {
            const auto& before = head[i - 1];
            const bool is_parameter = is_function && head[i].depth == 1 && (before.is("(") || before.is(","));
            if (is_identifier(head[i]) && (is_parameter || head[0].is("for") || before.is("as"))) {
                bind(head[i].text, {});
            }
        }
    }

    void read_expressions(PythonTokens tokens) {
        // The name that each open bracket calls, if its keywords are of interest.
        std::vector<Use> calls;
        Use last;
        for (size_t at = 0; at < tokens.size(); ++at) {
            const auto& token = tokens[at];
            calls.resize(token.depth);
            if (token.is("(")) {
                calls.push_back(std::move(last));
            }
            last = {};
            if (token.kind == PythonToken::Kind::string) {
                read_string(tokens, at);
            } else if (!is_identifier(token)) {
                continue;
            } else if (token.depth > 0 && token_is(tokens, at + 1, "=") && at > 0 && !tokens[at - 1].is(".")) {
                add_keyword(calls.back(), token);
            } else if (at > 0 && (tokens[at - 1].is("def") || tokens[at - 1].is("class"))) {
                defined_.emplace(is_model_method(token.text) || !stars_.empty() ? token.text : "");
            } else {
                last = read_name(tokens, at);
            }
        }
        read_assignment(tokens);
    }

    void add_keyword(const Use& call, const PythonToken& keyword) {
        if (call.kind == Use::Kind::of_keras || is_indexed_package(call.name)) {
            const auto kind = call.kind == Use::Kind::of_keras ? call.kind : Use::Kind::guess;
            uses_.add({call.name + "." + std::string(keyword.text) + "=", kind, call.need, line_of(keyword)});
        }
    }

    /// Moves `at` to the last token of the name. Gives the use that it added, if any.
    Use read_name(PythonTokens tokens, size_t& at) {
        const auto& token = tokens[at];
        const bool is_attribute = at > 0 && tokens[at - 1].is(".");
        const bool is_called = token_is(tokens, at + 1, "(");
        Use use{.line = line_of(token)};
        if (const auto* alias = is_attribute ? nullptr : find_alias(token.text)) {
            const auto end = end_of_dots(tokens, at);
            use.name = alias->target + joined_tokens(tokens.subspan(at + 1, end - at - 1));
            use.kind = alias->import == no_import ? Use::Kind::guess : Use::Kind::attribute;
            if (alias->import != no_import && uses_.need_at(alias->import) == Use::Need::optional) {
                use.need = Use::Need::optional;
            }
            if (token.depth == 0 && token_is(tokens, end, "=") && end > at + 1) {
                defined_.insert(use.name);
            }
            at = end - 1;
        } else if (is_called && is_attribute && is_model_method(token.text)) {
            use.name = "models.Sequential." + std::string(token.text);
            use.kind = Use::Kind::of_keras;
        } else if (is_called && !is_attribute) {
            guess_at_bare_call(token, use);
        }
        if (!use.name.empty()) {
            uses_.add(use);
        }
        return use;
    }

    void guess_at_bare_call(const PythonToken& token, Use& use) {
        if ((token.is("xrange") || token.is("raw_input")) && old_builtin_.line == 0 &&
            uses_.current_need() != Use::Need::optional) {
            old_builtin_ = {std::string(token.text), use.line};
        }
        if (!stars_.empty() && token.text.size() < longest_dotted_name) {
            use.kind = Use::Kind::guess;
            use.name = stars_.back() + "." + std::string(token.text);
            use.or_else.assign(stars_.begin(), stars_.end() - 1);
        }
    }

    void read_string(PythonTokens tokens, size_t at) {
        const auto text = tokens[at].text;
        if (text == "TF_USE_LEGACY_KERAS" && code_.legacy_keras_line == 0) {
            code_.legacy_keras_line = line_of(tokens[at]);
        }
        const bool opens_list = at > 1 && tokens[at - 1].is("[");
        asks_for_accuracy_ = asks_for_accuracy_ || (text == "accuracy" && opens_list && tokens[at - 2].is("="));
        if ((text == "acc" || text == "val_acc") && opens_list && contains(tokens[at - 2].text, "history") &&
            uses_.current_need() != Use::Need::optional) {
            acc_line_ = line_of(tokens[at]);
        }
    }

    /// `slim = tf.contrib.slim` makes an alias, and any other value ends one.
    void read_assignment(PythonTokens tokens) {
        if (tokens.size() < 3 || !is_identifier(tokens[0]) || !tokens[1].is("=")) {
            return;
        }
        const auto* alias = is_identifier(tokens[2]) ? find_alias(tokens[2].text) : nullptr;
        if (alias != nullptr && end_of_dots(tokens, 2) == tokens.size() && alias->target.size() < longest_dotted_name &&
            uses_.current_need() != Use::Need::optional) {
            bind(tokens[0].text, {alias->target + joined_tokens(tokens.subspan(3)), alias->import});
        } else {
            define(tokens[0].text);
        }
    }

    static constexpr size_t no_import = std::string::npos;

    Code code_;
    UseList uses_;
    /// The module's, then those of the open functions.
    std::vector<std::map<std::string, Alias, std::less<>>> scopes_;
    Strings stars_;
    /// Names that the code defines, and dotted ones that it sets, as far as they could be taken for others'.
    std::set<std::string, std::less<>> defined_;
    NumberedText old_builtin_;
    int cell_ = 0;
    int acc_line_ = 0;
    bool asks_for_accuracy_ = false;
    bool lazy_annotations_ = false;
};

}  // namespace

Code read_python(std::string_view source) {
    CodeReader reader;
    reader.read(source, 0);
    return reader.finish();
}

Code read_cells(const std::vector<NumberedText>& cells) {
    CodeReader reader;
    for (const auto& [text, number] : cells) {
        reader.read(text, number);
    }
    return reader.finish();
}

}  // namespace tensorup
