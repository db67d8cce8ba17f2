#include "python/pip_config.h"

#include "os/secrets.h"
#include "os/system.h"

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
    PipConfig config;
    Options other;
    Options* section = &other;
    std::string* last_value = nullptr;
    size_t last_indent = 0;
    for (const auto& line : split_lines(text)) {
        const auto content = trim(line);
        if (content.empty() || content.starts_with('#') || content.starts_with(';')) {
            continue;
        }
        const auto indent = line.find_first_not_of(" \t");
        const auto equals = content.find_first_of("=:");
        if (last_value != nullptr && indent > last_indent) {
            last_value->append(last_value->empty() ? "" : "\n").append(content);
        } else if (content.starts_with('[')) {
            const auto name = lower(trim(content.substr(1, content.find(']') - 1)));
            section = name == "global" ? &config.global : (name == "install" ? &config.install : &other);
            last_value = nullptr;
        } else if (equals != std::string_view::npos) {
            last_value = &((*section)[option_name(content.substr(0, equals))] = trim(content.substr(equals + 1)));
            last_indent = indent;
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
