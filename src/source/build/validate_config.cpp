#include "source/build/validate_config.h"

#include "bazel/bazelrc.h"
#include "messages/build.h"

namespace tensorup {
namespace {

std::pair<std::string, std::string> name_and_value(const std::string& setting) {
    const auto equals = std::min(setting.find('='), setting.size());
    return {setting.substr(0, std::min(equals, setting.find(':'))),
            setting.substr(std::min(equals + 1, setting.size()))};
}

/// configure changes slashes, follows links, and cuts or completes versions.
bool is_same_answer(const std::string& given, const std::string& found) {
    const auto a = Version::parse(given);
    const auto b = Version::parse(found);
    if (a && b) {
        return a->starts_with(*b) || b->starts_with(*a);
    }
    const auto plain = [](const std::string& text) { return replace_all(text, "\\", "/"); };
    return plain(given) == plain(found) || path_identity(to_path(given)) == path_identity(to_path(found));
}

Cause cause_of_setting(const std::string& name) {
    if (contains(name, "PYTHON")) {
        return Cause::python_config;
    }
    if (contains(name, "COMPILER")) {
        return Cause::compiler_missing;
    }
    return contains(name, "CUD") ? Cause::cuda_config : Cause::compiler_flag;
}

Finding overruled(const std::string& name, const std::string& given, const std::string& found) {
    return error(cause_of_setting(name), msg::build::overruled({.found = found, .given = given, .name = name}));
}

Result<> check_answers(const Strings& answers, const std::map<std::string, std::string>& written) {
    for (const auto& answer : answers) {
        const auto [name, given] = name_and_value(answer);
        const bool matters = contains(name, "PYTHON") || contains(name, "CUD") || contains(name, "COMPILER") ||
                             contains(name, "SIMD") || contains(name, "_FLAGS") || name.ends_with("_GPU");
        if (const auto found = written.find(name);
            matters && found != written.end() && !is_same_answer(given, found->second)) {
            return fail(overruled(name, given, found->second));
        }
    }
    return {};
}

}  // namespace

Result<> check_configured_rc(std::string_view rc, const BuildValues& values) {
    std::map<std::string, std::string> written;
    Strings flags;
    bool cuda = false;
    for (const auto& line : split_lines(rc)) {
        // Old releases write the backslashes of a Windows path as they are.
        const auto words = bazelrc_words(replace_all(replace_all(line, "\\\\", "/"), "\\", "/"));
        for (size_t i = 1; i < words.size() && words[0].starts_with("build"); ++i) {
            const auto [option, value] = name_and_value(words[i]);
            if (option == "--action_env" || option == "--repo_env") {
                written.insert(name_and_value(value.empty() && i + 1 < words.size() ? words[++i] : value));
            }
            cuda = cuda || (words[0] == "build" && option == "--config" && value.starts_with("cuda"));
            if (option == "--copt" && words[0] == "build:opt") {
                flags.push_back(value);
            }
        }
    }
    if (trim(rc).empty()) {
        return fail(Cause::unknown, msg::build::not_configured());
    }
    TRY(check_answers(values.list("answers"), written));
    if (const bool has_cuda = cuda || written["TF_NEED_CUDA"] == "1"; has_cuda != values.is("gpu")) {
        return fail(overruled("TF_NEED_CUDA", has_cuda ? "0" : "1", has_cuda ? "1" : "0"));
    }
    if (!flags.empty()) {
        for (const auto& flag : values.list("cpu_flags")) {
            if (!has(flags, flag)) {
                return fail(overruled("CC_OPT_FLAGS", values.word("cpu_flags"), join(flags, " ")));
            }
        }
    }
    return {};
}

Result<> check_cmake_cache(std::string_view cache, const BuildValues& values) {
    std::map<std::string, std::string> written;
    for (const auto& line : split_lines(cache)) {
        written.insert(name_and_value(line));
    }
    // What the user gives after -- comes last, and counts.
    auto settings = values.list("settings");
    std::erase_if(settings, [&](const std::string& setting) {
        return contains(values.word("extra"), name_and_value(setting).first);
    });
    if (trim(cache).empty()) {
        return fail(Cause::unknown, msg::build::not_configured());
    }
    return check_answers(settings, written);
}

}  // namespace tensorup
