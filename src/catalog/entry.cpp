#include "catalog/entry.h"
#include "messages/catalog.h"

namespace tensorup {

size_t Entry::line_of(std::string_view key) const {
    const auto* node = table_->at_path(key).node();
    return (node != nullptr ? node->source() : table_->source()).begin.line;
}

void Entry::reject(std::string_view key) const {
    if (!*problem_) {
        *problem_ =
            error(Cause::bad_input,
                  msg::catalog::bad_key({.file = std::string(file_), .key = std::string(key), .line = line_of(key)}));
    }
}

void Entry::reject_name(std::string_view key, const std::string& name) const {
    if (!*problem_) {
        *problem_ = error(Cause::bad_input,
                          msg::catalog::unknown_name({.file = std::string(file_), .line = line_of(key), .name = name}));
    }
}

void Entry::allow_only(std::string_view keys) const {
    const auto allowed = split(keys, " ");
    for (const auto& [key, value] : *table_) {
        if (!has(allowed, key.str())) {
            reject_name(key.str(), std::string(key.str()));
        }
    }
}

Cause Entry::cause(std::string_view key) const {
    const auto parsed = parse_cause(text(key));
    if (!parsed) {
        reject_name(key, text(key));
    }
    return parsed.value_or(Cause::unknown);
}

Conditions Entry::conditions(std::string_view key, const Strings& spellings) const {
    Conditions found;
    for (const auto& spelling : spellings) {
        if (const auto parsed = Condition::parse(spelling)) {
            found.push_back(*parsed);
        } else {
            reject(key);
        }
    }
    return found;
}

template <class T>
T Entry::value(std::string_view key) const {
    const auto found = table_->at_path(key).value_exact<T>();
    if (!found) {
        reject(key);
    }
    return found.value_or(T());
}

std::string Entry::text(std::string_view key) const {
    return value<std::string>(key);
}

long long Entry::number(std::string_view key) const {
    return value<int64_t>(key);
}

bool Entry::flag(std::string_view key) const {
    return value<bool>(key);
}

Version Entry::version(std::string_view key) const {
    const auto parsed = Version::parse(text(key));
    if (!parsed) {
        reject(key);
    }
    return parsed.value_or(Version());
}

Range Entry::range(std::string_view key) const {
    const auto parsed = Range::parse(text(key));
    if (!parsed) {
        reject(key);
    }
    return parsed.value_or(Range());
}

std::vector<Entry> Entry::entries(std::string_view key) const {
    std::vector<Entry> found;
    const auto* array = table_->at_path(key).as_array();
    if (array == nullptr || (!array->empty() && !array->is_array_of_tables())) {
        reject(key);
        return found;
    }
    for (const auto& node : *array) {
        found.emplace_back(*node.as_table(), file_, *problem_);
    }
    return found;
}

std::optional<Version> Entry::optional_version(std::string_view key) const {
    return holds(key) ? std::optional(version(key)) : std::nullopt;
}

std::optional<Range> Entry::optional_range(std::string_view key) const {
    return holds(key) ? std::optional(range(key)) : std::nullopt;
}

Strings Entry::texts(std::string_view key) const {
    Strings found;
    const auto* array = table_->at_path(key).as_array();
    if (array != nullptr && (array->empty() || array->is_homogeneous<std::string>())) {
        for (const auto& node : *array) {
            found.push_back(node.as_string()->get());
        }
    } else if (holds(key)) {
        reject(key);
    }
    return found;
}

Versions Entry::versions(std::string_view key) const {
    Versions found;
    for (const auto& spelling : texts(key)) {
        if (const auto parsed = Version::parse(spelling)) {
            found.push_back(*parsed);
        } else {
            reject(key);
        }
    }
    std::sort(found.begin(), found.end());
    return found;
}

Result<toml::table> parse_data_file(std::string_view name, std::string_view content) {
    try {
        return toml::parse(content);
    } catch (const toml::parse_error& problem) {
        return fail(Cause::bad_input, msg::catalog::syntax({.file = std::string(name),
                                                            .line = problem.source().begin.line,
                                                            .reason = std::string(problem.description())}));
    }
}

}  // namespace tensorup
