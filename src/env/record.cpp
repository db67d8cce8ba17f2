#include "env/record.h"

#include <nlohmann/json.hpp>
#include "os/entries.h"
#include "os/sha256.h"

namespace tensorup {
namespace {

fs::path record_file(const Environment& environment) {
    return to_path(environment.layout().own_file("install.json"));
}

}  // namespace

std::optional<Record> read_record(const Environment& environment) {
    try {
        const auto json = nlohmann::json::parse(read_text(record_file(environment), 1U << 20U).value_or(""));
        if (json.at("schema") != 1) {
            return std::nullopt;
        }
        return Record{json.at("fingerprint"), json.at("gpu"), json.at("slow_start"),
                      json.at("packages").get<InstalledPackages>(), json.value("identity", "")};
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

FileToWrite identity_file(const Environment& environment) {
    return {environment.layout().own_file("identity"), ""};
}

std::string identity_of(const Environment& environment) {
    const auto file = to_path(identity_file(environment).path);
    return sha256(path_identity(file) + "\n" + std::to_string(changed_at(file)));
}

FileToWrite record_to_write(const Environment& environment, const Record& record) {
    const nlohmann::json json = {{"schema", 1},
                                 {"fingerprint", record.fingerprint},
                                 {"gpu", record.gpu},
                                 {"slow_start", record.slow_start},
                                 {"packages", record.packages},
                                 {"identity", record.identity}};
    return {to_utf8(record_file(environment)),
            json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n"};
}

}  // namespace tensorup
