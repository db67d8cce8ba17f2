// setup.py, which is read and never run, and setup.cfg.

#include <set>

#include "project/project_reader.h"
#include "project/python_tokens.h"
#include "python/ini_file.h"

namespace tensorup {
namespace {

/// Up to the next comma or closing bracket at its own depth.
PythonTokens value_from(PythonTokens tokens, size_t start) {
    size_t end = start;
    while (end < tokens.size() && tokens[end].depth >= tokens[start].depth &&
           !(tokens[end].is(",") && tokens[end].depth == tokens[start].depth)) {
        ++end;
    }
    return tokens.subspan(start, end - start);
}

/// The values that a script gives to its variables, keywords and keys.
class SetupScript {
  public:
    explicit SetupScript(std::string_view source) {
        for_each_python_line(source, [&](size_t, PythonTokens line) { lines_.emplace_back(line.begin(), line.end()); });
        for (const PythonTokens line : lines_) {
            for (size_t i = 0; i + 2 < line.size(); ++i) {
                const bool is_key = line[i].kind == PythonToken::Kind::string && line[i + 1].is(":");
                const bool is_set = line[i + 1].is("=") || line[i + 1].is("+=");
                const bool is_keyword = line[i].text.ends_with("_requires") || line[i].text.ends_with("_require");
                if ((is_set && i == 0) || ((is_set || is_key) && is_keyword && line[i].depth < 4)) {
                    values_[line[i].text].push_back(value_from(line, i + 2));
                }
            }
        }
    }

    /// The items of the lists in this name's values, and in those of the variables that they use.
    std::vector<PythonToken> items_of(std::string_view name) const {
        std::vector<PythonToken> items;
        std::set<std::string_view> seen = {name};
        for (std::vector<std::string_view> waiting = {name}; !waiting.empty();) {
            const auto found = values_.find(waiting.back());
            waiting.pop_back();
            for (const auto value : found != values_.end() ? found->second : std::vector<PythonTokens>()) {
                add_items(value, items);
                for (const auto& token : value) {
                    if (token.kind == PythonToken::Kind::name && seen.insert(token.text).second) {
                        waiting.push_back(token.text);
                    }
                }
            }
        }
        return items;
    }

    std::string_view text_of(std::string_view name) const {
        const auto found = values_.find(name);
        return found != values_.end() && found->second[0].size() == 1 ? found->second[0][0].text : "";
    }

  private:
    /// Not the arguments of a call, a subscript, or a pattern for % or format().
    static void add_items(PythonTokens value, std::vector<PythonToken>& items) {
        std::vector<bool> is_list;
        for (size_t i = 0; i + 1 < value.size(); ++i) {
            const auto& token = value[i];
            is_list.resize(token.depth - value[0].depth);
            if (token.is("[") || token.is("(")) {
                const auto& before = value[i > 0 ? i - 1 : 0];
                const bool follows_value = before.is(")") || before.is("]") || before.kind != PythonToken::Kind::symbol;
                is_list.push_back(i == 0 || !follows_value);
            } else if (token.kind == PythonToken::Kind::string && !is_list.empty() && is_list.back() &&
                       (value[i + 1].is(",") || value[i + 1].is("]") || value[i + 1].is(")")) &&
                       (value[i - 1].is(",") || value[i - 1].is("[") || value[i - 1].is("("))) {
                items.push_back(token);
            }
        }
    }

    std::vector<std::vector<PythonToken>> lines_;
    std::map<std::string_view, std::vector<PythonTokens>> values_;
};

}  // namespace

Result<> ProjectReader::read_setup_py(std::string_view text, const fs::path& file) {
    const SetupScript script(text);
    for (const auto& item : script.items_of("install_requires")) {
        if (parse_requirement(item.text) && !item.text.ends_with(".txt")) {
            TRY(read_line(item.text, file, item.line));
        }
    }
    for (const auto& item : script.items_of("extras_require")) {
        read_optional(item.text, file, item.line);
    }
    project.python = Range::parse(script.text_of("python_requires")).value_or(Range());
    return {};
}

Result<> ProjectReader::read_setup_cfg(std::string_view text, const fs::path& file) {
    auto sections = parse_ini(text);
    auto& options = sections["options"];
    for (const auto& line : split(options["install-requires"], "\n")) {
        if (parse_requirement(line)) {
            TRY(read_line(line, file, 0));
        }
    }
    for (const auto& [extra, lines] : sections["options.extras_require"]) {
        for (const auto& line : split(lines, "\n")) {
            read_optional(line, file, 0);
        }
    }
    project.python = Range::parse(options["python-requires"]).value_or(Range());
    return {};
}

}  // namespace tensorup
