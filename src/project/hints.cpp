#include "project/hints.h"

#include <re2/re2.h>

#include "python/marker.h"

namespace tensorup {
namespace {

constexpr size_t most_hints = 100;

size_t little_endian(std::string_view bytes) {
    size_t number = 0;
    for (size_t i = bytes.size(); i > 0; --i) {
        number = number << 8U | static_cast<unsigned char>(bytes[i - 1]);
    }
    return number;
}

/// HDF5 keeps the text of attributes in a global heap: a head of 16 bytes, then objects that each have one too.
std::string version_in_hdf5(std::string_view bytes) {
    static const RE2 version(R"((\d\.\d+\.\d+)(?:-tf)?)");
    std::string found;
    for (auto heap = bytes.find("GCOL"); heap != std::string_view::npos;) {
        auto at = heap + 16;
        while (at + 16 <= bytes.size() && little_endian(bytes.substr(at, 2)) != 0) {
            const auto size = std::min(little_endian(bytes.substr(at + 8, 8)), bytes.size());
            if (RE2::FullMatch(std::string(bytes.substr(at + 16, std::min<size_t>(size, 20))), version, &found)) {
                return found;
            }
            at += 16 + (size + 7) / 8 * 8;
        }
        heap = bytes.find("GCOL", at);
    }
    return "";
}

/// Without their quotes. An operator of the shell is a word of its own.
Strings shell_words(std::string_view line) {
    static const RE2 word(R"re(\s*(?:"([^"]*)"|'([^']*)'|([;&|]+|[^\s;&|]+)))re");
    Strings words;
    re2::StringPiece rest(line.data(), line.size());
    for (std::string twice, once, bare; RE2::Consume(&rest, word, &twice, &once, &bare) && !bare.starts_with('#');) {
        words.push_back(twice.append(once).append(bare));
    }
    return words;
}

void add_pip_arguments(const Strings& arguments, const Origin& origin, std::vector<Requirement>& found) {
    const Strings with_source = {"-i", "--index-url", "--extra-index-url", "-f", "--find-links"};
    const Strings with_value = {"-r", "--requirement", "-c", "-e", "-t", "--target", "--timeout", "--upgrade-strategy"};
    if (std::any_of(arguments.begin(), arguments.end(),
                    [&](const auto& a) { return starts_with_any(a, with_source); })) {
        return;
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
        auto requirement = parse_requirement(arguments[i]);
        const bool is_value = i > 0 && (has(with_value, arguments[i - 1]) || arguments[i - 1].ends_with("r"));
        const bool is_file = arguments[i].ends_with(".whl") || arguments[i].ends_with(".txt") ||
                             arguments[i].ends_with(".gz") || arguments[i].ends_with(".zip");
        if (requirement && requirement->location.empty() && !is_file &&
            !(is_value && arguments[i - 1].starts_with('-')) && marker_holds(requirement->marker, Os::linux, {})) {
            requirement->origin = origin;
            found.push_back(*requirement);
        }
    }
}

}  // namespace

std::optional<Hint> make_hint(const std::string& package, std::string_view version, Hint::Source source,
                              Origin origin) {
    const auto versions = Range::parse_loose(version);
    if (!versions) {
        return std::nullopt;
    }
    return Hint{package, *versions, source, std::move(origin)};
}

std::vector<Hint> hints_in_readme(std::string_view text, const std::string& file) {
    static const RE2 mention(
        R"((?i)(?:^|[^a-z/])(tensorflow|tf|keras|python)(?:[-_]?[gc]pu)?(?:\]\([^)]*\))?[\s:`*_|(\[-]{0,6})"
        R"((?:version|ver\.?)?[\s:`*]{0,4}(?:==?\s*)?[rv]?(\d\.(?:\d+(?:\.\d+)?|x)))"
        R"(([`*)\s]{0,3}(?:\+|[,(]?\s*(?:or|and) (?:later|higher|above|newer|greater|up)|以上|及以上))?)");
    std::vector<Hint> hints;
    int number = 0;
    for (const auto& line : split_lines(text)) {
        ++number;
        re2::StringPiece rest(line);
        for (std::string name, version, or_later;
             hints.size() < most_hints && RE2::FindAndConsume(&rest, mention, &name, &version, &or_later);) {
            name = lower(name) == "tf" ? "tensorflow" : lower(name);
            // People write 2.0 for all of TensorFlow 2.
            version = version.ends_with(".0") && version.size() == 3 ? version.substr(0, 1) : lower(version);
            if (or_later.empty()) {
                append(hints, make_hint(name, version, Hint::Source::readme, {file, number}));
            }
        }
    }
    return hints;
}

std::optional<Hint> hint_in_model(std::string_view bytes, const std::string& file) {
    static const RE2 in_json(R"(keras_version\\?": ?\\?"(\d\.\d+\.\d+))", RE2::Latin1);
    std::string version;
    if (!RE2::PartialMatch({bytes.data(), bytes.size()}, in_json, &version) && contains(bytes, "keras_version")) {
        version = version_in_hdf5(bytes);
    }
    return make_hint("keras", version, Hint::Source::saved_model, {file});
}

DockerImage read_dockerfile(std::string_view text, const std::string& file) {
    static const RE2 image(R"((?i)^FROM\s(?:.*[\s/])?(tensorflow|python):(\d\.\d+(?:\.\d+)?))");
    static const RE2 argument(R"re((?i)^(?:ARG|ENV)\s+(\w+)[= ]"?([\w.-]{1,40})"?\s*$)re");
    constexpr size_t most_arguments = 50;
    DockerImage result;
    std::map<std::string, std::string> arguments;
    const auto lines = split_lines(text);
    for (size_t i = 0; i < lines.size(); ++i) {
        const Origin origin{file, static_cast<int>(i) + 1};
        std::string line(trim(lines[i]));
        while (line.ends_with('\\') && ++i < lines.size()) {
            line.back() = ' ';
            line += trim(lines[i]);
        }
        for (const auto& [name, value] : arguments) {
            for (const auto& form : {"${" + name + "}", "$" + name}) {
                line = replace_all(line, form, value);
            }
        }
        if (std::string name, value; RE2::PartialMatch(line, image, &name, &value)) {
            append(result.hints, make_hint(lower(name), value, Hint::Source::image, origin));
        } else if (RE2::PartialMatch(line, argument, &name, &value) && arguments.size() < most_arguments) {
            arguments[name] = value;
        } else if (upper(line.substr(0, 3)) == "RUN") {
            append(result.requirements, pip_installs_in(line, origin));
        }
    }
    return result;
}

std::vector<Requirement> pip_installs_in(std::string_view line, const Origin& origin) {
    static const RE2 pip(R"((?:.*[!%/])?pip[\d.]*)");
    const auto words = shell_words(line);
    const auto ends_command = [](const std::string& word) { return word.find_first_of(";&|>") == 0; };
    std::vector<Requirement> found;
    for (auto start = words.begin(); start != words.end();) {
        const auto end = std::find_if(start, words.end(), ends_command);
        const auto program = std::find_if(start, end, [](const auto& word) { return RE2::FullMatch(word, pip); });
        if (const auto verb = std::find(program, end, "install"); verb != end) {
            add_pip_arguments({verb + 1, end}, origin, found);
        }
        start = end == words.end() ? end : end + 1;
    }
    return found;
}

}  // namespace tensorup
