// MODULE.bazel.lock. Bazel 7.0 and 7.1 write each module's repository rule into it. From 7.2 it holds only the hashes
// of the registry's files, and those name the archives. In both, module extensions list the repositories they made.

#include <nlohmann/json.hpp>

#include "bazel/find.h"
#include "messages/unresolved.h"
#include "starlark/value.h"

namespace tensorup {
namespace {

using LockJson = nlohmann::json;

constexpr const char* lock_file_name = "MODULE.bazel.lock";

/// Null for what is not JSON, or nests too deep.
LockJson parse_shallow(std::string_view text) {
    bool too_deep = false;
    const auto within_limit = [&](int depth, auto /*event*/, const auto& /*parsed*/) {
        too_deep = too_deep || depth > starlark::deepest_value;
        return !too_deep;
    };
    auto json = LockJson::parse(text, within_limit, false);
    return too_deep || json.is_discarded() ? LockJson() : json;
}

/// An empty object where there is no such key.
const LockJson& part_of(const LockJson& json, const std::string& key) {
    static const auto nothing = LockJson::object();
    return json.is_object() && json.contains(key) ? json.at(key) : nothing;
}

/// The first lock files put "--" before a string that is not a label.
std::string lock_text(const LockJson& json) {
    const auto text = json.is_string() ? json.get<std::string>() : "";
    return text.substr(text.starts_with("--") ? 2 : 0);
}

Strings lock_texts(const LockJson& json) {
    Strings texts;
    for (const auto& item : json) {
        texts.push_back(lock_text(item));
    }
    std::erase(texts, "");
    return texts;
}

class LockReader {
  public:
    explicit LockReader(Contents& contents) : contents_(contents) {}

    Declarations read(const LockJson& lock) {
        for (const auto& [name, module] : part_of(lock, "moduleDepGraph").items()) {
            add_rule(name, part_of(module, "repoSpec"), Archive::Origin::checkout);
        }
        const auto& files = part_of(lock, "registryFileHashes");
        for (const auto& [url, hash] : files.items()) {
            add_registry_file(url, lock_text(hash), files);
        }
        for (const auto& extension : part_of(lock, "moduleExtensions")) {
            for (const auto& variant : extension) {
                for (const auto& [name, rule] : part_of(variant, "generatedRepoSpecs").items()) {
                    add_rule(name, rule, Archive::Origin::nested);
                }
            }
        }
        return found_;
    }

  private:
    void add(const std::string& name, const Strings& urls, const std::string& checksum,
             Archive::Origin origin = Archive::Origin::checkout, const std::string& id = "") {
        constexpr size_t most_archives = 20'000;
        const auto sha256 = sha256_of_checksum(checksum);
        if (found_.archives.size() >= most_archives) {
            found_.add(Unresolved{Unresolved::Kind::failed, lock_file_name, "",
                                  msg::unresolved::too_many({.count = most_archives})});
        } else if (!urls.empty() && !sha256.empty()) {
            found_.add(Archive{name, sha256, urls, id, origin, lock_file_name});
        } else if (!urls.empty()) {
            found_.add(Unresolved{Unresolved::Kind::uncached, name, lock_file_name,
                                  msg::unresolved::no_hash({.url = urls.back()})});
        }
    }

    void add_rule(const std::string& name, const LockJson& rule, Archive::Origin origin) {
        const auto& attributes = part_of(rule, "attributes");
        auto urls = lock_texts(part_of(attributes, "url"));
        append(urls, lock_texts(part_of(attributes, "urls")));
        const auto sha256 = lock_text(part_of(attributes, "sha256"));
        add(name, urls, sha256.empty() ? lock_text(part_of(attributes, "integrity")) : sha256, origin,
            lock_text(part_of(attributes, "canonical_id")));
        for (const auto& [url, integrity] : part_of(attributes, "remote_patches").items()) {
            add(name, {lock_text(url)}, lock_text(integrity), origin);
        }
        if (const auto remote = lock_text(part_of(attributes, "remote")); !remote.empty()) {
            found_.add(Unresolved{Unresolved::Kind::uncached, name, lock_file_name,
                                  msg::unresolved::not_a_download({.from = remote, .rule = "git_repository"})});
        }
    }

    /// REGISTRY/modules/NAME/VERSION/FILE, or REGISTRY/bazel_registry.json.
    void add_registry_file(const std::string& url, const std::string& hash, const LockJson& files) {
        if (!is_sha256(hash)) {
            return;
        }
        const auto modules = url.rfind("/modules/");
        const auto parts = modules == std::string::npos ? Strings() : split(url.substr(modules), "/");
        const auto name = parts.size() == 4 ? parts[1] + "@" + parts[2] : "registry";
        const bool is_source = parts.size() == 4 && parts[3] == "source.json";
        found_.add(Archive{
            name + " " + file_name_of(url), hash, {url}, "", Archive::Origin::checkout, lock_file_name, is_source});
        if (!is_source) {
            return;
        }
        const auto registry = lock_text(part_of(files, url.substr(0, modules) + "/bazel_registry.json"));
        if (const auto source = contents_.text(hash)) {
            const auto settings = parse_shallow(is_sha256(registry) ? contents_.text(registry).value_or("") : "");
            add_source(name, url.substr(0, url.rfind('/')), parse_shallow(*source),
                       lock_texts(part_of(settings, "mirrors")));
        } else {
            found_.add(
                Unresolved{Unresolved::Kind::waiting, name, lock_file_name, msg::unresolved::waiting({.name = url})});
        }
    }

    void add_source(const std::string& name, const std::string& folder, const LockJson& source, Strings urls) {
        const auto url = lock_text(part_of(source, "url"));
        if (!contains(url, "://")) {
            return add_rule(name, {{"attributes", source}}, Archive::Origin::checkout);
        }
        for (auto& mirror : urls) {
            mirror += (mirror.ends_with('/') ? "" : "/") + url.substr(url.find("://") + 3);
        }
        urls.push_back(url);
        append(urls, lock_texts(part_of(source, "mirror_urls")));
        add(name, urls, lock_text(part_of(source, "integrity")));
        for (const std::string kind : {"patches", "overlay"}) {
            for (const auto& [file, integrity] : part_of(source, kind).items()) {
                add(name, {join({folder, kind, file}, "/")}, lock_text(integrity));
            }
        }
    }

    Contents& contents_;
    Declarations found_;
};

}  // namespace

Declarations read_lock_file(std::string_view text, Contents& contents) {
    const auto lock = parse_shallow(text);
    if (!lock.is_object() || !lock.contains("lockFileVersion")) {
        return {{}, {{Unresolved::Kind::failed, lock_file_name, "", msg::unresolved::bad_lock()}}};
    }
    return LockReader(contents).read(lock);
}

}  // namespace tensorup
