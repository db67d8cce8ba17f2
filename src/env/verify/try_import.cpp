#include "env/verify/try_import.h"

#include <nlohmann/json.hpp>

#include "env/scripts.h"

namespace tensorup {

ImportResult try_import(const Environment& environment, const ImportOptions& options, const Catalog& catalog) {
    const auto scripts = Scripts::in(environment, catalog);
    if (!scripts) {
        return {{.ending = Ending::not_started}};
    }
    using Folder = ImportOptions::CurrentFolder;
    const std::map<Folder, std::string> words = {
        {Folder::ignored, "ignored"}, {Folder::hides, "hides"}, {Folder::searched, "searched"}};
    const Strings arguments = {scripts->path_of("try_import.py"), options.module, scripts->path_of("events"),
                               words.at(options.current_folder)};
    ImportResult result{scripts->run(arguments, {{"PYTHONDONTWRITEBYTECODE", "1"}},
                                     options.time_limit.value_or(std::chrono::minutes(3)), absolute_path("."))};
    scripts->take_events(
        "events", [&](const nlohmann::json& event) { result.hiding_modules = event.at("hiding").get<Strings>(); });
    return result;
}

}  // namespace tensorup
