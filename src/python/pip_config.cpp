#include "python/pip_config.h"

#include "os/secrets.h"
#include "os/system.h"
#include "python/ini_file.h"

namespace tensorup {
namespace {

using Options = std::map<std::string, std::string>;

constexpr size_t largest_pip_config = 1U << 20U;

std::string option_name(std::string_view key) {
    auto name = replace_all(lower(trim(key)), "_", "-");
    if (name.starts_with("--")) {
        name = name.substr(2);
    }
    if (name == "default-timeout") {
        return "timeout";
    }
    return name == "pypi-url" ? "index-url" : name;
}

void lay_over(Options& options, const Options& later) {
    for (const auto& [name, value] : later) {
        if (!value.empty()) {
            options[name] = value;
        }
    }
}

std::vector<fs::path> files_in_order(const PipConfigFiles& files, const fs::path& prefix, const Options& variables) {
    const auto chosen = variables.contains("PIP_CONFIG_FILE") ? variables.at("PIP_CONFIG_FILE") : "";
    if (chosen == "/dev/null" || lower(chosen) == "nul") {
        return {};
    }
    auto order = files.global;
    if (!is_file(to_path(chosen))) {
        append(order, files.user);
    }
    append(order, {prefix / (host_os() == Os::windows ? "pip.ini" : "pip.conf"), to_path(chosen)});
    return order;
}

std::string resolved(const std::string& place) {
    if (place.empty() || contains(place, "://")) {
        return place;
    }
    return to_utf8(absolute_path(place.starts_with("~/") ? home_folder() / to_path(place.substr(2)) : to_path(place)));
}

}  // namespace

PipConfig parse_pip_config(std::string_view text) {
    auto sections = parse_ini(text);
    PipConfig config;
    for (const auto& [name, options] : {std::pair{"global", &config.global}, {"install", &config.install}}) {
        for (const auto& [key, value] : sections[name]) {
            (*options)[option_name(key)] = value;
        }
    }
    return config;
}

IndexSettings read_pip_settings(const PipConfigFiles& files, const fs::path& prefix, const Options& variables) {
    PipConfig all;
    for (const auto& file : files_in_order(files, prefix, variables)) {
        const auto config = parse_pip_config(read_text(file, largest_pip_config).value_or(""));
        lay_over(all.global, config.global);
        lay_over(all.install, config.install);
    }
    Options options = all.global;
    lay_over(options, all.install);
    // pip's HTTP library reads these two, and uv does not.
    for (const char* bundle : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}) {
        if (variables.contains(bundle) && !options.contains("cert")) {
            lay_over(options, {{"cert", variables.at(bundle)}});
        }
    }
    for (const auto& [name, value] : variables) {
        if (name.starts_with("PIP_")) {
            lay_over(options, {{option_name(name.substr(4)), value}});
        }
    }

    IndexSettings settings;
    for (const auto& file : split(options["constraint"], " \t\n")) {
        settings.constraints.push_back(conceal_url(file));
    }
    for (const auto& [name, value] : options) {
        const bool is_list = name == "find-links" || name == "extra-index-url" || name == "trusted-host";
        for (const auto& item : is_list ? split(value, " \t\n") : Strings{value}) {
            const bool is_path = name == "find-links" || name == "cert" || name == "client-cert";
            if (name != "find-links" || contains(item, "://") || path_exists(to_path(resolved(item)))) {
                settings.set(name, is_path ? resolved(item) : item);
            }
        }
    }
    return settings;
}

}  // namespace tensorup
