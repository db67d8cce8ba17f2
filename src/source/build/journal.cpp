#include "source/build/journal.h"

#include <nlohmann/json.hpp>

namespace tensorup {

BuildJournal BuildJournal::read(const fs::path& work) {
    try {
        const auto json = nlohmann::json::parse(read_bytes(work / "journal.json", 1U << 20U).value_or(""));
        return json.at("schema") == 1 ? BuildJournal{json.at("jobs"), json.at("fetched_for"), json.at("fetch_flags")}
                                      : BuildJournal();
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

Result<> BuildJournal::write(const fs::path& work) const {
    const nlohmann::json json = {
        {"schema", 1}, {"jobs", jobs}, {"fetched_for", fetched_for}, {"fetch_flags", fetch_flags}};
    return write_file(work / "journal.json", json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace tensorup
