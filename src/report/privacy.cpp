#include "report/privacy.h"

#include <re2/re2.h>

#include "base/credentials.h"
#include "base/decode.h"
#include "catalog/data_files.h"
#include "os/system.h"

namespace tensorup {
namespace {

// Until the end, marks that no name can match stand for what was removed.
constexpr const char* user_mark = "\x01";
constexpr const char* host_mark = "\x02";

/// Applies `change` to each piece of literal text.
class Literals {
  public:
    explicit Literals(std::function<void(std::string&)> change) : change_(std::move(change)) {}

    void in(Page& page) const {
        in(page.title);
        in(page.sections);
    }

  private:
    template <class T>
    void in(std::vector<T>& items) const {
        for (auto& item : items) {
            in(item);
        }
    }

    template <class... Parts>
    void in_each(Parts&... parts) const {
        (in(parts), ...);
    }

    void in(Text& text) const {
        if (text.id.empty()) {
            change_(text.literal);
        }
        in(text.arguments);
    }
    void in(Argument& argument) const { in(argument.value); }
    void in(Evidence& evidence) const { in(evidence.text); }
    void in(Finding& finding) const { in_each(finding.summary, finding.evidence, finding.fix); }
    void in(Row& row) const { in_each(row.label, row.values); }
    void in(Bar& bar) const { in_each(bar.label, bar.figure); }
    void in(Chart& chart) const { in_each(chart.title, chart.bars); }
    void in(Section& s) const { in_each(s.title, s.rows, s.table.head, s.table.rows, s.lines, s.findings, s.charts); }

    std::function<void(std::string&)> change_;
};

/// Patterns match bytes, since a path need not be UTF-8.
class Redactor {
  public:
    void add(const std::string& pattern, std::string replacement) {
        rules_.emplace_back(std::make_unique<RE2>(pattern, RE2::Latin1), std::move(replacement));
    }

    /// A short name goes only where it stands alone, or "al" would be cut out of "install".
    void add_names(Strings names, const std::string& mark) {
        // These tell nothing about anyone, and are common words of paths and logs.
        const Strings common = {"root", "user", "home", "admin", "administrator", "localhost", "python", "tensorflow"};
        std::sort(names.begin(), names.end(), [](const auto& a, const auto& b) { return a.size() > b.size(); });
        for (const auto& name : names) {
            if (name.size() >= 6 && !has(common, lower(name))) {
                add("(?i)" + RE2::QuoteMeta(name), mark);
            } else if (name.size() >= 2 && !has(common, lower(name))) {
                // Twice, since two of them may share the character between them.
                for (int pass = 0; pass < 2; ++pass) {
                    add("(?i)(^|[^a-z0-9])" + RE2::QuoteMeta(name) + "($|[^a-z])", "\\1" + mark + "\\2");
                }
            }
        }
    }

    void clean(std::string& text) const {
        text = hide_passwords(printable_utf8(text));
        for (const auto& [pattern, replacement] : rules_) {
            RE2::GlobalReplace(&text, *pattern, replacement);
        }
        text = replace_all(replace_all(text, user_mark, "<user>"), host_mark, "<host>");
    }

  private:
    std::vector<std::pair<std::unique_ptr<RE2>, std::string>> rules_;
};

bool is_public(const std::string& host) {
    const auto& files = embedded_files();
    return host == "localhost" || host == "127.0.0.1" || host == "[::1]" ||
           std::any_of(files.begin(), files.end(),
                       [&](const auto& file) { return contains(file.second, "://" + host + "/"); });
}

Strings private_servers(Page& page) {
    const RE2 address(R"(://(?:[^/\s]*@)?(\[[0-9A-Fa-f:]+\]|[\w\x80-\xFF-]+(?:\.[\w\x80-\xFF-]+)*))", RE2::Latin1);
    Strings hosts;
    Literals([&](std::string& text) {
        re2::StringPiece rest(text);
        for (std::string host; RE2::FindAndConsume(&rest, address, &host);) {
            if (!has(hosts, host)) {
                hosts.push_back(host);
            }
        }
    }).in(page);
    std::erase_if(hosts, is_public);
    return hosts;
}

void add_credentials(Redactor& redactor) {
    redactor.add(R"((://[^\s?#]*\?)[^\s'"`]+)", R"(\1****)");
}

void add_home(Redactor& redactor, const std::string& home) {
    Strings parts;
    for (const auto& part : split(home, "/\\")) {
        parts.push_back(RE2::QuoteMeta(part));
    }
    if (!parts.empty() && !(parts.size() == 1 && home[0] != '/')) {
        const std::string start = home[0] == '/' ? "/" : (home[0] == '\\' ? R"((?i)\\\\)" : "(?i)");
        redactor.add(R"((^|[^\w/\\.-]))" + start + join(parts, R"([/\\]+)") + R"(($|[/\\\s'"`:;,)]))", R"(\1~\2)");
    }
    // A name may have spaces on Windows, so there it ends only where the path goes on.
    redactor.add(R"((?i)([/\\]Users[/\\]+)(?:[^/\\\n'"`:;]+([/\\])|[^/\\\s'"`:;,]+))",
                 std::string("\\1") + user_mark + "\\2");
    redactor.add(R"((/home/)[^/\s'"`:;,]+)", std::string("\\1") + user_mark);
}

}  // namespace

Identity own_identity() {
    return {to_utf8(home_folder()), user_names(), host_names()};
}

Page anonymous(Page page, const Identity& identity) {
    Redactor redactor;
    add_credentials(redactor);
    add_home(redactor, identity.home);
    redactor.add(R"(((?:^|[\s'"`=;])\\\\(?:\?\\UNC\\)?)[\w-][\w.$-]*)", std::string("\\1") + host_mark);
    auto hosts = identity.hosts;
    for (const auto& host : identity.hosts) {
        hosts.push_back(host.substr(0, host.find('.')));
    }
    for (const auto& server : private_servers(page)) {
        redactor.add(R"((://(?:[^/\s]*@)?))" + RE2::QuoteMeta(server) + R"(($|[^\w.-]|\.$|\.\s))",
                     std::string("\\1") + host_mark + "\\2");
        // Tools name it without the rest of the address too. One with no dot may be any word, such as "cache".
        if (contains(server, ".")) {
            hosts.push_back(server);
        }
    }
    // A host is often named after its user.
    redactor.add_names(hosts, host_mark);
    redactor.add_names(identity.users, user_mark);
    Literals([&](std::string& text) { redactor.clean(text); }).in(page);
    return page;
}

}  // namespace tensorup
