#include <utility>

#include "messages/project.h"
#include "os/secrets.h"
#include "os/system.h"
#include "project/project_reader.h"
#include "python/wheel_name.h"

namespace tensorup {
namespace {

constexpr size_t longest_line = 1U << 18U;

std::string_view without_comment(std::string_view line) {
    line = trim(line);
    return line.starts_with('#') ? "" : trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

std::string_view unquoted(std::string_view text) {
    const bool quoted = text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
    return quoted ? text.substr(1, text.size() - 2) : text;
}

/// pip's ${NAME}. In an address it is how a token gets in, so there it stays as a placeholder, but for a wheel's name.
std::string with_variables(std::string_view word) {
    const bool is_address = contains(word, "://") && !contains(word, "file://");
    const auto wheel_name = word.ends_with(".whl") ? word.size() - word.rfind('/') : 0;
    std::string result;
    for (auto open = word.find("${"); open < word.find('}', open); open = word.find("${")) {
        const auto close = word.find('}', open);
        if (close == std::string_view::npos) {
            break;
        }
        const std::string name(word.substr(open + 2, close - open - 2));
        const auto value = variable(name).value_or("${" + name + "}");
        const bool stays =
            (is_address && word.size() - open > wheel_name) || (contains(value, "://") && !value.starts_with("file:"));
        result.append(word.substr(0, open)).append(stays ? conceal_variable(name) : value);
        word.remove_prefix(close + 1);
    }
    return result.append(word);
}

/// With the variables filled in, and placeholders for the secrets.
std::string prepared(std::string_view line) {
    std::string result;
    while (!line.empty()) {
        const auto end = std::min(line.find_first_of(" \t"), line.size());
        // A marker's semicolon, or a closing quote, is not part of the address.
        const auto word = line.substr(0, line.substr(0, end).find_last_not_of(";\"'") + 1);
        result.append(conceal_url(with_variables(word))).append(line.substr(word.size(), end + 1 - word.size()));
        line.remove_prefix(std::min(end + 1, line.size()));
    }
    return result;
}

bool is_whole_address(std::string_view text) {
    return text.starts_with("${") && has_secrets(text);
}

/// A path as seen from the file that names it; a URL as it is.
std::string located(std::string_view place, const fs::path& file) {
    const bool is_url =
        contains(place, "://") || place.starts_with("git+") || place.starts_with("file:") || is_whole_address(place);
    return is_url ? std::string(place) : to_utf8(absolute_path(file.parent_path() / to_path(place)));
}

bool is_location(std::string_view text) {
    const auto head = text.substr(0, text.find_first_of("@;<>=!~["));
    const auto name = lower(trim(head));
    return is_whole_address(text) || text.starts_with('.') || head.find_first_of("/\\") != std::string_view::npos ||
           name.starts_with("git+") || name.ends_with(".whl") || name.ends_with(".tar.gz") || name.ends_with(".zip");
}

Requirement from_location(std::string_view text, const fs::path& file) {
    const auto semicolon = text.find(';', contains(text, "://") ? text.find("; ") : 0);
    Requirement requirement{.location = located(trim(text.substr(0, semicolon)), file)};
    requirement.marker = semicolon == std::string_view::npos ? "" : trim(text.substr(semicolon + 1));
    if (const auto wheel = parse_wheel_name(requirement.location)) {
        requirement.name = wheel->package;
    }
    return requirement;
}

/// "--index-url" and its value from "--index-url=X", "--index-url X", "-i X" or "-iX".
std::pair<std::string, std::string> split_option(std::string_view line) {
    const std::map<std::string_view, std::string_view> long_names = {{"-r", "--requirement"},
                                                                     {"-c", "--constraint"},
                                                                     {"-e", "--editable"},
                                                                     {"-i", "--index-url"},
                                                                     {"-f", "--find-links"}};
    const auto short_form = long_names.find(line.substr(0, 2));
    const auto end = short_form != long_names.end() ? 2 : std::min(line.find_first_of(" \t="), line.size());
    auto value = trim(line.substr(end));
    value = unquoted(trim(value.substr(value.starts_with('=') ? 1 : 0)));
    return {std::string(short_form != long_names.end() ? short_form->second : line.substr(0, end)), std::string(value)};
}

}  // namespace

Result<> ProjectReader::read_requirements(std::string_view text, const fs::path& file) {
    open_files_.push_back(real_path(file));
    const auto lines = split_lines(text);
    for (size_t i = 0; i < lines.size(); ++i) {
        const int number = static_cast<int>(i) + 1;
        std::string line(without_comment(lines[i]));
        while (line.ends_with('\\') && line.size() <= longest_line) {
            line.back() = ' ';
            if (++i < lines.size()) {
                line += without_comment(lines[i]);
            }
        }
        TRY(read_line(line, file, number));
    }
    open_files_.pop_back();
    return {};
}

Result<> ProjectReader::read_line(std::string_view raw, const fs::path& file, int number) {
    if (raw.size() > longest_line) {
        return fail(bad_line(file, number, msg::project::long_line({.limit = longest_line})));
    }
    TRY(count_text(raw, file));
    const auto whole = prepared(raw);
    const auto line = trim(whole);
    if (line.empty()) {
        return {};
    }
    const auto refuse = [&](const Text& why) { return fail(bad_line(file, number, why)); };
    if (std::any_of(line.begin(), line.end(), [](unsigned char c) { return c < ' ' && c != '\t'; })) {
        return refuse(msg::project::not_text());
    }
    if (line.starts_with('-')) {
        return read_option(line, file, number);
    }
    const auto options = std::min(line.find(" --"), line.find("\t--"));
    const auto text = trim(line.substr(0, options));
    auto requirement = is_location(text) ? from_location(text, file) : parse_requirement(text);
    if (!requirement) {
        return read_stray_line(text, file, number);
    }
    if (!requirement->location.empty()) {
        requirement->location = located(requirement->location, file);
    }
    const auto words = options == std::string_view::npos ? Strings() : split(line.substr(options), " \t=");
    for (size_t i = 0; i + 1 < words.size(); ++i) {
        if (words[i] == "--hash") {
            requirement->hashes.push_back(words[i + 1]);
        } else if (words[i].starts_with("--")) {
            return fail(not_followed(file, number, words[i].substr(0, 60)));
        }
    }
    return add(*requirement, file, number);
}

Result<> ProjectReader::read_stray_line(std::string_view text, const fs::path& file, int number) {
    const Text shown = hide_passwords(text).substr(0, 200);
    if (strictness == Strictness::named) {
        const bool conda_style = contains(text, "=") && parse_requirement(replace_all(text, "=", "==")).has_value();
        return fail(bad_line(file, number,
                             conda_style ? msg::project::single_equals({.text = shown})
                                         : msg::project::bad_requirement({.text = shown})));
    }
    // `conda list --export` writes NAME=VERSION=BUILD, and `pip list` writes NAME VERSION.
    const auto words = split(text, "= \t");
    const bool has_version = words.size() > 1 && words.size() < 5 && Version::parse(words[1]);
    if (const auto pinned = has_version ? parse_requirement(words[0] + "==" + words[1]) : std::nullopt) {
        project.conda.push_back({pinned->name, "==" + words[1], *Range::parse_loose(words[1]), number});
        return count_bounds(pinned->name, "", file, number);
    }
    if (constexpr size_t most_notes = 5; project.notes.size() < most_notes) {
        project.notes.push_back(bad_line(file, number, msg::project::line_ignored({.text = shown})).as(Severity::note));
    }
    return {};
}

Result<> ProjectReader::read_option(std::string_view line, const fs::path& file, int number) {
    const auto [option, value] = split_option(line);
    const bool is_flag = option == "--no-index" || option == "--pre";
    if (option == "--no-binary" || option == "--only-binary") {
        // In a file, uv takes no list with commas.
        for (const auto& name : split(value, ",")) {
            if (name != ":all:" && name != ":none:" &&
                parse_requirement(name).value_or(Requirement()).text() != normalize_name(name)) {
                return fail(bad_line(file, number, msg::project::bad_option({.option = option})));
            }
            project.option_lines.push_back(std::string(option).append(" ").append(name));
        }
        return {};
    }
    if (option == "--require-hashes") {
        requires_hashes_ = true;
        return {};
    }
    if (option == "--prefer-binary" || option == "--use-feature") {
        project.notes.push_back(note(Cause::unsupported_option,
                                     bad_line(file, number, msg::project::option_ignored({.option = option})).summary));
        return {};
    }
    if (value.empty() && !is_flag) {
        return fail(bad_line(file, number, msg::project::bad_option({.option = option.substr(0, 60)})));
    }
    if (option == "--requirement" || option == "--constraint") {
        // `conda env create` passes these on to pip, so environment files write them as file: addresses.
        const auto name = value.starts_with("file:") ? value.substr(value.starts_with("file://") ? 7 : 5) : value;
        if (contains(name, "://") || is_whole_address(name)) {
            return fail(bad_line(file, number, msg::project::remote_include()));
        }
        const auto included = file.parent_path() / to_path(name);
        if (strictness == Strictness::found && !path_exists(included)) {
            return read_stray_line(line, file, number);
        }
        return include(included, option == "--constraint");
    }
    if (option == "--editable") {
        return add({.location = located(value, file), .editable = true}, file, number);
    }
    // Several options may share the line: "-i URL --trusted-host HOST".
    const auto next = value.find(" --");
    const auto own = std::string(trim(std::string_view(value).substr(0, next)));
    if (!option.starts_with("--") ||
        !project.index.set(option.substr(2),
                           is_flag ? "true" : (option == "--find-links" ? located(own, file) : own))) {
        return fail(bad_line(file, number, msg::project::bad_option({.option = option.substr(0, 60)})));
    }
    const auto rest = is_flag ? value : (next == std::string::npos ? "" : value.substr(next + 1));
    if (split(rest, " \t").size() > 32) {
        return fail(bad_line(file, number, msg::project::bad_option({.option = rest.substr(0, 60)})));
    }
    if (rest.empty()) {
        return {};
    }
    return read_option(rest, file, number);
}

Result<> ProjectReader::include(const fs::path& file, bool constraints) {
    if (has(open_files_, real_path(file))) {
        return fail(bad_line(file, 0, msg::project::includes_itself()));
    }
    const auto text = load(file);
    TRY(text);
    const bool outer = std::exchange(in_constraints_, constraints);
    auto result = read_requirements(*text, file);
    in_constraints_ = outer;
    return result;
}

}  // namespace tensorup
