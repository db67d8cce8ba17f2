#include "jobs/record.h"

#include <nlohmann/json.hpp>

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
                      json.at("packages").get<InstalledPackages>()};
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

Result<> write_record(const Environment& environment, const Record& record) {
    const nlohmann::json json = {{"schema", 1},
                                 {"fingerprint", record.fingerprint},
                                 {"gpu", record.gpu},
                                 {"slow_start", record.slow_start},
                                 {"packages", record.packages}};
    return write_file(record_file(environment),
                      json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace tensorup
