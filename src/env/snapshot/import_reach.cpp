#include "env/snapshot/import_reach.h"

#include "base/strings.h"

namespace tensorup {
namespace {

/// In 1.15 to 2.1 `tensorflow` only forwards to this.
std::string without_core(const std::string& module) {
    constexpr std::string_view core = "tensorflow_core";
    return module.starts_with(core) ? "tensorflow" + module.substr(core.size()) : module;
}

/// The import statements that start in the first column, each on one line.
Strings top_level_imports(const std::string& source) {
    Strings statements;
    bool in_text = false;
    bool continued = false;
    for (size_t start = 0, end = 0; start < source.size(); start = end + 1) {
        end = std::min(source.find('\n', start), source.size());
        const auto line = std::string_view(source).substr(start, end - start);
        if (continued || (!in_text && (line.starts_with("import ") || line.starts_with("from ")))) {
            auto& statement = continued ? statements.back() : statements.emplace_back();
            statement.append(trim(line.substr(0, line.find_first_of("#;")))).append(" ");
            continued = statement.ends_with("\\ ") || (contains(statement, "(") && !contains(statement, ")"));
        }
        for (auto at = line.find(R"(""")"); at != std::string_view::npos; at = line.find(R"(""")", at + 3)) {
            in_text = !in_text;
        }
    }
    return statements;
}

/// What follows `from X import` may be modules or not, and counts as such. `parent` is the file's package.
Strings modules_named_by(const std::string& statement, Strings parent) {
    const auto keyword = statement.starts_with("from ") ? statement.find(" import") : std::string::npos;
    if (statement.starts_with("from ") && (keyword == std::string::npos || keyword <= 5)) {
        return {};
    }
    Strings base;
    if (keyword != std::string::npos) {
        const auto source = std::string(trim(statement.substr(5, keyword - 5)));
        const auto dots = std::min(source.find_first_not_of('.'), source.size());
        parent.resize(dots == 0 || dots > parent.size() ? 0 : parent.size() + 1 - dots);
        base = parent;
        append(base, split(source, "."));
    }
    Strings modules;
    for (const auto& item : split(statement.substr(keyword != std::string::npos ? keyword + 7 : 6), ",")) {
        const auto words = split(item, " ()\\");
        auto parts = base;
        if (!words.empty()) {
            append(parts, split(words[0], "."));
        }
        // Each package on the way is imported too.
        for (; !parts.empty(); parts.pop_back()) {
            modules.push_back(without_core(join(parts, ".")));
        }
    }
    return modules;
}

}  // namespace

std::set<std::string> unavoidable_imports(const fs::path& package) {
    std::set<std::string> reached = {"tensorflow"};
    Strings waiting = {"tensorflow"};
    while (!waiting.empty()) {
        auto parts = split(waiting.back(), ".");
        waiting.pop_back();
        auto file = package / to_path(join(Strings(parts.begin() + 1, parts.end()), "/"));
        if (is_file(file / "__init__.py")) {
            file /= "__init__.py";
        } else {
            file += ".py";
            parts.pop_back();
        }
        for (const auto& statement : top_level_imports(read_bytes(file, 16U << 20U).value_or(""))) {
            for (const auto& module : modules_named_by(statement, parts)) {
                if (reached.insert(module).second && module.starts_with("tensorflow.")) {
                    waiting.push_back(module);
                }
            }
        }
    }
    return reached;
}

std::string module_name_of(std::string_view path) {
    auto parts = split(path, "/");
    if (!parts.empty()) {
        parts.back().resize(std::min(parts.back().find('.'), parts.back().size()));
        parts.resize(parts.size() - (parts.back() == "__init__" ? 1 : 0));
    }
    return without_core(join(parts, "."));
}

}  // namespace tensorup
