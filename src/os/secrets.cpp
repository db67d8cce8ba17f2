#include "os/secrets.h"

#include <mutex>
#include <random>

#include "os/system.h"

namespace tensorup {
namespace {

// A shorter value would be found all over a child's output.
constexpr size_t shortest_searched = 5;

struct Vault {
    std::mutex mutex;
    /// By the name of the placeholder.
    std::map<std::string, Secret, std::less<>> values;
    /// The placeholder for each value and for the telling parts of one, such as the password without the user.
    std::map<std::string, std::string> placeholders;
    std::string prefix = std::string(placeholder_prefix) + std::to_string(std::random_device()()) + "_";

    std::string add(const std::string& name, const std::string& value) {
        values.emplace(name, Secret(value));
        placeholders.emplace(value, "${" + name + "}");
        return "${" + name + "}";
    }
};

Vault& vault() {
    static Vault the_one;
    return the_one;
}

/// What pip, uv and curl all read as one user and one password.
std::string percent_encoded(std::string_view credentials) {
    std::string encoded;
    const auto is_hex = [&](size_t i) {
        return i < credentials.size() && std::isxdigit(static_cast<unsigned char>(credentials[i])) != 0;
    };
    const auto colon = credentials.find(':');
    for (size_t i = 0; i < credentials.size(); ++i) {
        const auto c = credentials.substr(i, 1);
        const bool plain = std::isalnum(static_cast<unsigned char>(c[0])) != 0 || contains("-._~", c) || i == colon ||
                           (c == "%" && is_hex(i + 1) && is_hex(i + 2));
        encoded += plain ? std::string(c) : "%" + upper(to_hexadecimal(c));
    }
    return encoded;
}

/// `address` follows the scheme, and starts with credentials of this length.
std::string conceal_credentials(std::string_view address, size_t length) {
    if (length == 0 || is_variable_reference(address.substr(0, length))) {
        return std::string(address);
    }
    const auto typed = resolve_secrets(address.substr(0, length));
    const auto encoded = percent_encoded(typed.reveal());
    for (const auto& form : {typed.reveal(), encoded}) {
        conceal(form.substr(form.find(':') + 1));
    }
    return conceal(encoded).append(address.substr(length));
}

std::string conceal_query(std::string_view query) {
    Strings parameters = split(query, "&");
    for (auto& parameter : parameters) {
        const auto start = parameter.find('=') + 1;
        if (const auto value = parameter.substr(start); !value.empty() && !is_variable_reference(value)) {
            parameter = parameter.substr(0, start) + conceal(value);
        }
    }
    return join(parameters, "&");
}

}  // namespace

std::string conceal(std::string_view value) {
    const auto whole = resolve_secrets(value);
    auto& all = vault();
    const std::scoped_lock lock(all.mutex);
    if (const auto known = all.placeholders.find(whole.reveal()); known != all.placeholders.end()) {
        return known->second;
    }
    return all.add(all.prefix + std::to_string(all.values.size()), whole.reveal());
}

std::string conceal_url(std::string_view url) {
    const auto scheme = url.find("://");
    if (scheme == std::string_view::npos || url.starts_with("file:")) {
        return std::string(url);
    }
    auto rest = conceal_credentials(url.substr(scheme + 3), credentials_length(url.substr(scheme + 3)));
    const auto end = std::min(rest.find('#'), rest.size());
    if (const auto query = rest.find('?'); query < end) {
        rest.replace(query + 1, end - query - 1, conceal_query(rest.substr(query + 1, end - query - 1)));
    }
    if (const auto path = rest.find('/'); path != std::string::npos && rest.compare(path, 3, "/t/") == 0) {
        const auto token = rest.substr(path + 3, rest.find('/', path + 3) - path - 3);
        rest.replace(path + 3, token.size(), is_variable_reference(token) ? token : conceal(token));
    }
    return std::string(url.substr(0, scheme + 3)) + rest;
}

std::string conceal_proxy(std::string_view proxy) {
    const size_t start =
        starts_with_any(proxy, {"http://", "https://", "socks"}) && contains(proxy, "://") ? proxy.find("://") + 3 : 0;
    // A proxy has no path, so its last @ ends the password.
    const auto at = proxy.rfind('@');
    if (at == std::string_view::npos || at < start) {
        return std::string(proxy);
    }
    return std::string(proxy.substr(0, start)) + conceal_credentials(proxy.substr(start), at - start);
}

std::string conceal_variable(const std::string& name) {
    const auto value = variable(name);
    if (value && name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos) {
        return conceal(*value);
    }
    const std::scoped_lock lock(vault().mutex);
    return value ? vault().add(name, *value) : "${" + name + "}";
}

bool has_secrets(std::string_view text) {
    return contains(text, "${") && resolve_secrets(text).reveal() != text;
}

Secret resolve_secrets(std::string_view text) {
    constexpr size_t longest_name = 256;
    const std::scoped_lock lock(vault().mutex);
    std::string result;
    for (auto open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
        result.append(text.substr(0, open));
        text.remove_prefix(open);
        const auto close = text.substr(0, longest_name).find('}');
        const auto known = vault().values.find(close == std::string_view::npos ? "" : text.substr(2, close - 2));
        const bool is_known = known != vault().values.end();
        result.append(is_known ? known->second.reveal() : "${");
        text.remove_prefix(is_known ? close + 1 : 2);
    }
    return Secret(result.append(text));
}

std::string conceal_known_secrets(std::string_view text) {
    const std::scoped_lock lock(vault().mutex);
    // By position; of two that start together, the longer.
    std::map<size_t, const std::pair<const std::string, std::string>*> found;
    for (const auto& entry : vault().placeholders) {
        const auto& value = entry.first;
        for (auto at = text.find(value); value.size() >= shortest_searched && at != std::string_view::npos;
             at = text.find(value, at + value.size())) {
            found[at] = &entry;
        }
    }
    std::string result;
    size_t done = 0;
    for (const auto& [at, entry] : found) {
        if (at >= done) {
            result.append(text.substr(done, at - done)).append(entry->second);
            done = at + entry->first.size();
        }
    }
    return result.append(text.substr(done));
}

Variables secret_variables() {
    const std::scoped_lock lock(vault().mutex);
    Variables variables;
    for (const auto& [name, value] : vault().values) {
        variables[name] = "${" + name + "}";
    }
    return variables;
}

}  // namespace tensorup
