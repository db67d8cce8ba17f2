#include "catalog/entry.h"

namespace tensorup {

void Entry::reject(std::string_view key) const {
    if (!*problem_) {
        const auto* node = table_->at_path(key).node();
        const auto line = (node != nullptr ? node->source() : table_->source()).begin.line;
        *problem_ =
            error(cause::bad_input,
                  say("catalog.bad-key", {{"file", std::string(file_)}, {"line", line}, {"key", std::string(key)}}));
    }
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
        return fail(cause::bad_input, say("catalog.syntax", {{"file", std::string(name)},
                                                             {"line", problem.source().begin.line},
                                                             {"reason", std::string(problem.description())}}));
    }
}

}  // namespace tensorup
