#include "python/uv_config.h"

#include <toml++/toml.h>

namespace tensorup {
namespace {

toml::table uv_settings_in(const fs::path& file) {
    try {
        return toml::parse(read_text(file, 1U << 20U).value_or(""));
    } catch (const toml::parse_error&) {
        return {};
    }
}

bool names_default_index(const toml::table& settings) {
    if (const auto* indexes = settings["index"].as_array()) {
        for (const auto& index : *indexes) {
            if (index.at_path("default").value_or(false)) {
                return true;
            }
        }
    }
    return settings.contains("index-url") || settings["pip"]["index-url"];
}

}  // namespace

UvConfig read_uv_config(const std::vector<fs::path>& files) {
    UvConfig config;
    for (const auto& file : files) {
        const auto settings = uv_settings_in(file);
        config.has_default_index = config.has_default_index || names_default_index(settings);
    }
    return config;
}

}  // namespace tensorup
