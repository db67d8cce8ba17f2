#pragma once

#include <toml++/toml.h>

#include "base/range.h"
#include "base/strings.h"
#include "catalog/condition.h"
#include "catalog/data_files.h"

namespace tensorup {

/// Typed reading of one table in a data file; private to this layer. A key that is missing or has the wrong form reads
/// as empty and leaves its complaint in `problem`, so a loader reads straight through and checks once.
class Entry {
  public:
    Entry(const toml::table& table, std::string_view file, std::optional<Finding>& problem)
        : table_(&table), file_(file), problem_(&problem) {}

    bool holds(std::string_view key) const { return table_->at_path(key).node() != nullptr; }

    std::string text(std::string_view key) const;
    long long number(std::string_view key) const;
    bool flag(std::string_view key) const;
    Version version(std::string_view key) const;
    Range range(std::string_view key) const;
    Cause cause(std::string_view key) const;
    std::vector<Entry> entries(std::string_view key) const;

    // These may be left out.
    std::string text_or_empty(std::string_view key) const { return holds(key) ? text(key) : ""; }
    std::optional<Version> optional_version(std::string_view key) const;
    std::optional<Range> optional_range(std::string_view key) const;
    Strings texts(std::string_view key) const;
    Versions versions(std::string_view key) const;
    std::vector<Entry> entries_if_any(std::string_view key) const {
        return holds(key) ? entries(key) : std::vector<Entry>();
    }

    /// `spellings` are from the value of `key`.
    Conditions conditions(std::string_view key, const Strings& spellings) const;

    /// Records that `key` is wrong, unless something else was before.
    void reject(std::string_view key) const;

    /// The same for a name in its value that nothing defines.
    void reject_name(std::string_view key, const std::string& name) const;

    /// The same for the first key that is not among these, which have spaces between them.
    void allow_only(std::string_view keys) const;

  private:
    size_t line_of(std::string_view key) const;

    template <class T>
    T value(std::string_view key) const;

    const toml::table* table_;
    std::string_view file_;
    std::optional<Finding>* problem_;
};

Result<toml::table> parse_data_file(std::string_view name, std::string_view content);

/// Opens data files one after another, and keeps the first thing wrong with any.
class DataReader {
  public:
    explicit DataReader(const FileTable& files) : files_(files) {}

    /// Valid until the next call.
    Entry open(const char* name) {
        auto parsed = parse_data_file(name, files_.at(name));
        if (!parsed && !problem) {
            problem = parsed.error();
        }
        table_ = std::move(parsed).value_or(toml::table());
        return {table_, name, problem};
    }

    std::optional<Finding> problem;

  private:
    const FileTable& files_;
    toml::table table_;
};

}  // namespace tensorup
