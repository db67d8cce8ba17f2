#include "bazel/secret_flags.h"

#include "base/decode.h"

namespace tensorup {
namespace {

bool sets_variable(std::string_view option) {
    return has(Strings{"--repo_env", "--action_env", "--host_action_env", "--test_env"}, option);
}

bool sets_header(std::string_view option) {
    return option.starts_with("--") && option.ends_with("_header");
}

/// A variable of any name may hold a token, so only what is known to be harmless stays readable.
bool is_build_setting(const std::string& name, const std::string& value) {
    const bool is_known = starts_with_any(name, {"TF_", "HERMETIC_", "LOCAL_", "CUDA", "CUDNN", "NCCL", "BAZEL_",
                                                 "CLANG", "GCC_", "PYTHON", "WHEEL_", "ML_WHEEL_", "USE_"}) ||
                          name.ends_with("PATH") || name.ends_with("FLAGS") || name == "CC" || name == "CXX";
    const bool is_small_number = value.size() <= 7 && value.find_first_not_of("0123456789.") == std::string::npos;
    return is_known || is_small_number || has(Strings{"true", "false"}, lower(value)) ||
           (to_path(value).is_absolute() && path_exists(to_path(value)));
}

/// For NAME=VALUE after `option`.
std::string conceal_setting(const std::string& option, const std::string& setting) {
    const auto equals = setting.find('=');
    if (equals == std::string::npos || equals + 1 == setting.size()) {
        return sets_header(option) ? conceal(setting) : setting;
    }
    const auto name = setting.substr(0, equals);
    const auto value = setting.substr(equals + 1);
    if (sets_header(option)) {
        // Tools quote the token without its "Bearer".
        conceal(value.substr(value.rfind(' ') + 1));
    }
    if (lower(name).ends_with("proxy") && !is_secret_name(name) && !sets_header(option)) {
        return name + "=" + conceal_proxy(value);
    }
    const bool is_secret =
        sets_header(option) || is_secret_name(name) || (sets_variable(option) && !is_build_setting(name, value));
    return name + "=" + (is_secret ? conceal(value) : conceal_url(value));
}

std::string in_quotes(std::string text, const Strings& special) {
    for (const auto& character : special) {
        text = replace_all(text, character, std::string("\\").append(character));
    }
    return "\"" + text + "\"";
}

std::string bazelrc_word(const std::string& text) {
    return in_quotes(text, {"\\", "\""});
}

/// Older versions of Bazel take one --bazelrc, so ours imports the others.
Result<> add_private_bazelrc(Command& command, const std::string& lines, const fs::path& file) {
    const std::string option = "--bazelrc=";
    std::string imports;
    for (const auto& argument : command.arguments) {
        if (argument.starts_with(option)) {
            imports += "import " + bazelrc_word(argument.substr(option.size())) + "\n";
        }
    }
    // Before Bazel 0.18, whose checkouts have tools/bazel.rc, it also takes the place of the checkout's own file.
    if (imports.empty() && is_file(command.folder / "tools/bazel.rc") && is_file(command.folder / ".bazelrc")) {
        imports = "import " + bazelrc_word(to_utf8(command.folder / ".bazelrc")) + "\n";
    }
    std::erase_if(command.arguments, [&](const std::string& argument) { return argument.starts_with(option); });
    command.arguments.insert(std::find(command.arguments.begin(), command.arguments.end(), "build"),
                             option + to_utf8(file));
    return write_file(file, imports + lines);
}

Result<Command> with_private_flags(Command command, const fs::path& private_folder) {
    std::string for_bazel;
    for (size_t i = 0; i < command.arguments.size(); ++i) {
        auto& flag = command.arguments[i];
        if (!has_secrets(flag)) {
            continue;
        }
        command.gets_secrets = true;
        const auto equals = flag.find('=');
        const auto name = "tensorup_private_" + std::to_string(i);
        if (const auto variable = variable_of_flag(flag); !variable.empty()) {
            command.variables[variable] = flag.substr(equals + variable.size() + 2);
            flag.resize(equals + variable.size() + 1);
        } else if (flag.starts_with("-D")) {
            const auto file = private_folder / (name + ".cmake");
            const Strings special = {"\\", "\"", "$"};
            TRY(write_file(file, "set(" + in_quotes(flag.substr(2, flag.find_first_of(":=") - 2), special) + " " +
                                     in_quotes(resolve_secrets(flag.substr(equals + 1)).reveal(), special) +
                                     " CACHE STRING \"\" FORCE)\n"));
            flag = "-C" + to_utf8(file);
        } else {
            // As a --config it keeps its place among the other flags.
            for_bazel += "build:" + name + " " + bazelrc_word(resolve_secrets(flag).reveal()) + "\n";
            flag = "--config=" + name;
        }
    }
    if (!for_bazel.empty()) {
        TRY(add_private_bazelrc(command, for_bazel, private_folder / "private.bazelrc"));
    }
    return command;
}

}  // namespace

Strings conceal_flags(const Strings& flags) {
    Strings concealed;
    for (size_t i = 0; i < flags.size(); ++i) {
        const auto& flag = flags[i];
        const auto option = flag.substr(0, flag.find('='));
        const bool takes_setting = sets_variable(option) || sets_header(option) || option == "--define";
        const bool has_value_apart = flag == option && flag.starts_with('-') && i + 1 < flags.size() &&
                                     (takes_setting || !flags[i + 1].starts_with('-'));
        const auto value = has_value_apart ? flags[i + 1] : flag.substr(std::min(option.size() + 1, flag.size()));
        const auto start = option == "-D" ? option : option + "=";
        auto safe = conceal_url(value);
        if (takes_setting || option == "-D") {
            safe = conceal_setting(option, value);
        } else if (option.starts_with("-D")) {
            if (is_secret_name(option.substr(2, option.find(':') - 2)) && !value.empty()) {
                safe = conceal(value);
            }
        }
        concealed.push_back(safe == value ? flag : start + safe);
        i += safe != value && has_value_apart ? 1 : 0;
    }
    return concealed;
}

std::string variable_of_flag(const std::string& flag) {
    const auto first = flag.find('=');
    if (first == std::string::npos || !sets_variable(flag.substr(0, first))) {
        return "";
    }
    return flag.substr(first + 1, flag.find('=', first + 1) - first - 1);
}

Outcome run_with_private_flags(const Command& command, const RunOptions& options) {
    if (std::none_of(command.arguments.begin(), command.arguments.end(), has_secrets)) {
        return run_process(command, options);
    }
    const auto folder = ScratchFolder::make();
    const auto ready = folder ? with_private_flags(command, folder->path()) : fail(folder.error());
    if (!ready) {
        return {.ending = Ending::not_started, .detail = "cannot write to the temporary folder"};
    }
    return run_process(*ready, options);
}

}  // namespace tensorup
