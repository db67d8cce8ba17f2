#include "project/toml_files.h"

#include <utility>

#include "messages/project.h"
#include "project/package_sources.h"

namespace tensorup {
namespace {

/// One of Poetry's constraints as PEP 440 specifiers: ^1.2 allows up to the next major, ~1.2 up to the next minor.
std::string poetry_clause(const std::string& clause) {
    const bool caret = clause.starts_with('^');
    const auto version = Version::parse(clause.substr(1));
    if (version && (caret || clause.starts_with('~'))) {
        size_t fixed = caret ? 1 : std::min<size_t>(version->size(), 2);
        while (caret && fixed < version->size() && version->number(fixed - 1) == 0) {
            ++fixed;
        }
        return ">=" + version->text() + ",<" + version->next(fixed).text();
    }
    const bool has_operator = clause.find_first_of("<>!~") == 0 || clause.starts_with("==");
    if (clause == "*") {
        return "";
    }
    return has_operator ? clause : "==" + clause.substr(clause.starts_with('=') ? 1 : 0);
}

std::string poetry_marker(const toml::table& details) {
    Strings conditions;
    if (const auto markers = details["markers"].value<std::string>()) {
        conditions.push_back("(" + *markers + ")");
    }
    if (const auto platform = details["platform"].value<std::string>()) {
        conditions.push_back("sys_platform == '" + *platform + "'");
    }
    for (const auto& clause : split(poetry_specifier(details["python"].value_or(std::string())), ",")) {
        const auto digits = std::min(clause.find_first_not_of("<>=!~"), clause.size());
        conditions.push_back("python_full_version " + clause.substr(0, digits) + " '" + clause.substr(digits) + "'");
    }
    return conditions.empty() ? "" : " ; " + join(conditions, " and ");
}

/// toml++ bounds the nesting of values but not of dotted keys, whose tables it then frees recursively.
bool has_endless_key(std::string_view text) {
    const auto lines = split_lines(text);
    return std::any_of(lines.begin(), lines.end(),
                       [](const std::string& line) { return std::count(line.begin(), line.end(), '.') > 2000; });
}

}  // namespace

Result<toml::table> parse_project_toml(std::string_view text, const fs::path& file) {
    if (has_endless_key(text)) {
        return fail(bad_line(file, 0, msg::project::too_deep()));
    }
    try {
        return toml::parse(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"));
    } catch (const toml::parse_error& problem) {
        return fail(bad_line(file, static_cast<int>(problem.source().begin.line),
                             msg::project::not_toml({.reason = std::string(problem.description())})));
    }
}

/// Of alternatives joined by ||, the last, which by custom is the newest.
std::string poetry_specifier(std::string_view constraint) {
    Strings clauses;
    std::string sign;
    for (const auto& word : split(constraint.substr(constraint.rfind('|') + 1), ", ")) {
        if (word.find_first_not_of("<>=!~^") == std::string::npos) {
            sign = word;
        } else {
            clauses.push_back(poetry_clause(std::exchange(sign, "") + word));
        }
    }
    return join(clauses, ",");
}

Strings poetry_lines(const std::string& name, const toml::node& entry) {
    if (const auto* alternatives = entry.as_array()) {
        Strings lines;
        for (const auto& alternative : *alternatives) {
            append(lines, poetry_lines(name, alternative));
        }
        return lines;
    }
    if (!entry.is_table()) {
        return {name + poetry_specifier(entry.value_or(std::string("?")))};
    }
    const auto& details = *entry.as_table();
    const auto text = [&](const char* key) { return details[key].value_or(std::string()); };
    Strings extras;
    for (size_t i = 0; details["extras"][i]; ++i) {
        extras.push_back(details["extras"][i].value_or(std::string()));
    }
    const auto location = location_in(details);
    return {name + (extras.empty() ? "" : "[" + join(extras, ",") + "]") +
            (location.empty() ? poetry_specifier(text("version")) : " @ " + location) + poetry_marker(details)};
}

}  // namespace tensorup
