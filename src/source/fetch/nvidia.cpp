#include "source/fetch/nvidia.h"

#include <nlohmann/json.hpp>
#include "messages/fetch.h"

namespace tensorup {
namespace {

nlohmann::json read_nvidia_list(const fs::path& file) {
    const auto shallow = [](int depth, auto /*event*/, const auto& /*value*/) { return depth < 8; };
    return nlohmann::json::parse(read_text(file, 16U << 20U).value_or(""), shallow, false);
}

bool is_nvidia_list(const fs::path& file) {
    const auto list = read_nvidia_list(file);
    return list.is_object() &&
           std::any_of(list.begin(), list.end(), [](const auto& part) { return part.contains("name"); });
}

/// cuDNN has one more level, with keys such as "cuda12".
nlohmann::json variant_for(const nlohmann::json& entry, const std::optional<Version>& cuda) {
    if (!entry.is_object() || entry.contains("relative_path")) {
        return entry;
    }
    nlohmann::json chosen;
    for (const auto& [key, variant] : entry.items()) {
        if (!cuda || key == "cuda" + cuda->first(1).text()) {
            chosen = variant;
        }
    }
    return chosen;
}

std::string text_at(const nlohmann::json& entry, const char* key) {
    return entry.contains(key) && entry.at(key).is_string() ? entry.at(key).get<std::string>() : "";
}

}  // namespace

Result<NvidiaRequest> parse_nvidia_request(const std::string& text) {
    const auto sides = split(text, "=");
    const auto names = sides.size() == 2 ? split(lower(sides[0]), "/,") : Strings();
    if (names.empty() || !Version::parse(sides[1])) {
        return fail(Cause::bad_input, msg::fetch::bad_nvidia({.text = text}));
    }
    return NvidiaRequest{names[0], sides[1], {names.begin() + 1, names.end()}};
}

Result<std::vector<Archive>> nvidia_archives(const NvidiaRequest& request, const FetchPlatform& platform,
                                             Downloader& downloader, const FetchKnowledge& knowledge) {
    const auto folder = replace_all(knowledge.nvidia_url, "{product}", request.product);
    const auto name = "redistrib_" + request.version + ".json";
    const auto fetched = downloader.get_unlisted({request.product + " " + name, "", {folder + name}, is_nvidia_list});
    if (!fetched) {
        return fail(fetched.error().with_fix(msg::fetch::nvidia_list_fix()));
    }
    const auto key = platform.name() == "linux-aarch64" ? "linux-sbsa" : platform.name();
    const auto list = read_nvidia_list(fetched->file);
    std::vector<Archive> archives;
    auto lacking = request.components;
    for (const auto& [component, entry] : list.items()) {
        const bool wanted = request.components.empty() ? !starts_with_any(component, knowledge.nvidia_extras)
                                                       : has(request.components, component);
        const auto file = wanted && entry.contains(key) ? variant_for(entry.at(key), request.cuda) : nlohmann::json();
        if (const auto hash = sha256_of_checksum(text_at(file, "sha256")); !hash.empty()) {
            archives.push_back(
                {component, hash, {folder + text_at(file, "relative_path")}, "", Archive::Origin::checkout, name});
            std::erase(lacking, component);
        }
    }
    if (archives.empty() || !lacking.empty()) {
        return fail(
            Cause::bad_input,
            msg::fetch::not_in_nvidia_list(
                {.list = folder + name, .name = lacking.empty() ? request.product : lacking[0], .platform = key}));
    }
    return archives;
}

}  // namespace tensorup
