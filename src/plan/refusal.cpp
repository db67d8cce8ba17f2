#include "plan/refusal.h"

#include <re2/re2.h>

#include "plan/known_versions.h"
#include "python/requirement.h"

namespace tensorup {
namespace {

/// The first group of each match. In `pattern`, NAME stands for that group and VERSIONS for what follows a name.
Strings matches_in(std::string_view text, std::string_view pattern) {
    const auto whole = replace_all(replace_all(pattern, "NAME", R"(([A-Za-z0-9][\w.-]*\w))"), "VERSIONS",
                                   R"((?:\[[^\]]*\])?(?:\{[^}]*\})?(?:[<>=!~]\S*)?)");
    const RE2 expression(whole);
    Strings found;
    re2::StringPiece rest(text.data(), text.size());
    for (std::string match; RE2::FindAndConsume(&rest, expression, &match);) {
        found.push_back(match);
    }
    return found;
}

Strings packages_in(std::string_view text, std::initializer_list<std::string_view> patterns) {
    Strings names;
    for (const auto pattern : patterns) {
        for (const auto& match : matches_in(text, pattern)) {
            if (const auto name = normalize_name(match); !has(names, name)) {
                names.push_back(name);
            }
        }
    }
    return names;
}

std::string last_match(std::string_view text, std::string_view pattern) {
    const auto found = matches_in(text, pattern);
    return found.empty() ? "" : found.back();
}

/// Python names the module in which a public one is defined.
std::string public_name(std::string name) {
    static const RE2 inner(R"(^(?:tensorflow_core|tensorflow)(?:\._api\.v\d)?)");
    static const RE2 of_keras(R"(^(?:keras\.api\._v\d|keras(?:\.api)?\._tf_keras|tf_keras\.api\._v\d)\.keras)");
    RE2::Replace(&name, inner, "tensorflow");
    RE2::Replace(&name, of_keras, "tensorflow.keras");
    return replace_all(name, "keras.api.", "keras.");
}

}  // namespace

Refusal read_refusal(std::string_view output) {
    Refusal refusal;
    const auto built = packages_in(output, {"Failed to (?:download and )?build `NAME"});
    refusal.failed_build = built.empty() ? "" : built[0];
    // uv draws a tree beside its lines, and may wrap them.
    auto text = join(split(replace_all(resolver_complaint(output), "│", " "), " \t\r\n"), " ");
    text = text.substr(0, text.find(" hint: "));
    refusal.is_known = !text.empty() || !built.empty();
    refusal.not_found = packages_in(text, {"NAME was not found in the"});
    refusal.wrong_platform = packages_in(text, {"NAMEVERSIONS ha(?:s|ve) no wheels with a matching platform"});
    refusal.wrong_python =
        packages_in(text, {"NAMEVERSIONS ha(?:s|ve) no (?:usable wheels|wheels with a matching Python)",
                           "NAMEVERSIONS (?:depends? on|requires?) Python"});
    refusal.unavailable = packages_in(text, {"no versions? of NAME", "NAMEVERSIONS was (?:yanked|published after)"});
    // uv also says which versions there are when it has refused each of them for another reason.
    const auto refused_otherwise = packages_in(text, {"NAMEVERSIONS depends? on "});
    for (const auto& name :
         packages_in(text, {"only NAMEVERSIONS (?:is|are) available", "following versions of NAME"})) {
        if (!has(refused_otherwise, name) && !has(refusal.unavailable, name)) {
            refusal.unavailable.push_back(name);
        }
    }
    refusal.required =
        packages_in(text, {"(?:you require|and) NAME(?:\\[[^\\]]*\\])?[<>=!~]\\S*, we can", "you require NAME"});
    if (auto asked = last_match(text, R"(depends? on tensorflow(?:\{[^}]*\})?([<>=!~]\S*))"); !asked.empty()) {
        refusal.tensorflow = Range::parse(asked.substr(0, asked.find_last_not_of(",.") + 1));
    }
    for (const auto& name : packages_in(output, {R"(NAME-\d\S* is missing an upload date)"})) {
        refusal.lacks_dates = refusal.lacks_dates || has(refusal.unavailable, name) || has(refusal.required, name);
    }
    refusal.lacks_dates = refusal.lacks_dates || contains(text, "has no publish time");
    return refusal;
}

PythonFailure read_python_failure(std::string_view output) {
    // Of a chain of exceptions, the last one stopped the program.
    const auto last = output.substr(std::min(output.rfind("Traceback (most recent call last)"), output.size()));
    const auto text = last.empty() ? output : last;
    PythonFailure failure{
        .missing_module = last_match(text, R"(No module named '?([\w.]*\w))"),
        .innermost_package = last_match(text, R"(File "[^"]*site-packages[/\\](\w+))"),
        .lacks_desktop_library = !last_match(text, R"((lib(?:GL|SM|X\w+|g\w+-2\.0)\.so)\S*: cannot open)").empty()};
    failure.is_wrong_call =
        !last_match(text, R"((?m)^(TypeError|AttributeError|ValueError: (?:Argument|Unrecognized)))").empty();
    static const RE2 attribute(R"(module '([\w.]+)' has no attribute '(\w+)')");
    static const RE2 imported(R"(cannot import name '(\w+)' from '([\w.]+)')");
    const re2::StringPiece piece(text.data(), text.size());
    if (std::string module, name;
        RE2::PartialMatch(piece, attribute, &module, &name) || RE2::PartialMatch(piece, imported, &name, &module)) {
        failure.missing_name = public_name(module + "." + name);
    }
    return failure;
}

}  // namespace tensorup
