#include "catalog/project_knowledge.h"

#include "catalog/entry.h"

namespace tensorup {
namespace {

NameSet name_set(const Entry& entry, const char* key) {
    const auto words = split(entry.text(key), " \r\n");
    return {words.begin(), words.end()};
}

/// From words such as LEFT=RIGHT.
NameTable name_table(const Entry& entry, const char* key) {
    NameTable table;
    for (const auto& word : name_set(entry, key)) {
        if (const auto sides = split(word, "="); sides.size() == 2) {
            table[sides[0]] = sides[1];
        } else {
            entry.reject(key);
        }
    }
    return table;
}

std::map<Version, Date> date_table(const Entry& entry, const char* key) {
    std::map<Version, Date> table;
    for (const auto& [version, date] : name_table(entry, key)) {
        if (Version::parse(version) && Date::parse(date)) {
            table[Version(version)] = *Date::parse(date);
        } else {
            entry.reject(key);
        }
    }
    return table;
}

void read_imports(const Entry& file, ProjectKnowledge& known) {
    known.packages = name_table(file, "other_name");
    for (const auto& module : name_set(file, "same_name")) {
        known.packages[module] = replace_all(module, "_", "-");
    }
    known.standard_library = name_set(file, "standard_library");
    known.python_2_library = name_set(file, "python_2_library");
    known.compiled = name_set(file, "compiled");
    known.large = name_set(file, "large");
    known.used_indirectly = name_set(file, "used_indirectly");
    known.of_one_system = name_set(file, "of_one_system");
    known.other_spellings = name_table(file, "other_spellings");
    known.alternatives = name_table(file, "alternatives");
    known.headless = name_table(file, "headless");
    for (const auto& [module, package] : known.packages) {
        known.known_packages.insert(package);
    }
    for (const auto& [alternative, package] : known.alternatives) {
        known.known_packages.insert(alternative);
    }
}

void read_needs(const Entry& file, ProjectKnowledge& known) {
    for (const auto& entry : file.entries("needs")) {
        for (const auto& name : name_set(entry, "names")) {
            append(known.needs[name], entry.texts("needs"));
            if (name.starts_with("keras.")) {
                append(known.needs["tensorflow." + name], entry.texts("needs"));
            }
        }
    }
    for (const auto& module : known.python_2_library) {
        known.needs[module] = {"python<3"};
    }
    known.dates["python"] = date_table(file, "pythons");
    known.own_keras = file.version("own_keras");
    known.keras_3 = file.version("keras_3");
    if (const auto day = Date::parse(file.text("build_tools"))) {
        known.build_tools = *day;
    } else {
        file.reject("build_tools");
    }
}

void read_dates(const Entry& file, ProjectKnowledge& known) {
    for (const auto& entry : file.entries("package")) {
        auto& table = known.dates[entry.text("name")] = date_table(entry, "dates");
        for (const auto& [version, day] : table) {
            known.last_day = std::max(known.last_day, day);
        }
    }
    if (!known.dates.contains("tensorflow") || !known.dates.contains("keras")) {
        file.reject("package");
    }
}

/// "a.b.c", "a.b" and "a".
std::vector<std::string_view> with_parents(std::string_view name) {
    std::vector<std::string_view> names = {name};
    while (contains(names.back(), ".")) {
        names.push_back(name.substr(0, names.back().rfind('.')));
    }
    return names;
}

}  // namespace

Result<ProjectKnowledge> ProjectKnowledge::load(const FileTable& files) {
    ProjectKnowledge known;
    DataReader reader(files);
    read_imports(reader.open("projects/imports.toml"), known);
    read_needs(reader.open("projects/needs.toml"), known);
    read_dates(reader.open("projects/dates.toml"), known);
    if (reader.problem) {
        return fail(*reader.problem);
    }
    auto names = NameIndex::parse(files.at("projects/names.txt"));
    TRY(names);
    known.names = std::move(*names);
    return known;
}

std::string ProjectKnowledge::package_of(std::string_view name) const {
    for (const auto& part : with_parents(name)) {
        if (const auto found = packages.find(part); found != packages.end()) {
            return found->second;
        }
    }
    return "";
}

bool ProjectKnowledge::is_standard(std::string_view module) const {
    return standard_library.contains(module) || python_2_library.contains(module);
}

bool ProjectKnowledge::is_of_one_system(std::string_view package) const {
    return std::any_of(of_one_system.begin(), of_one_system.end(), [&](std::string_view name) {
        return name.ends_with('*') ? package.starts_with(name.substr(0, name.size() - 1)) : package == name;
    });
}

Strings ProjectKnowledge::needs_of(std::string_view name) const {
    Strings all;
    for (const auto& part : with_parents(name)) {
        if (const auto found = needs.find(part); found != needs.end()) {
            append(all, found->second);
        }
    }
    return all;
}

std::optional<Period> ProjectKnowledge::period_of(const std::string& package, const Range& versions) const {
    const auto table = dates.find(package);
    if (table == dates.end()) {
        return std::nullopt;
    }
    // Patches of an old series come out after the next one, so a period ends with the first higher version since.
    std::optional<Period> period;
    for (const auto& [version, day] : table->second) {
        if (versions.contains(version)) {
            period = {std::min(day, period.value_or(Period{day}).first), far_future};
        } else if (period && day > period->first) {
            period->last = std::min(period->last, Date{day.days - 1});
        }
    }
    return period;
}

std::optional<Version> ProjectKnowledge::newest_on(const std::string& package, const Range& versions, Date day) const {
    std::optional<Version> newest;
    if (const auto table = dates.find(package); table != dates.end()) {
        for (const auto& [version, released] : table->second) {
            if (released <= day && versions.contains(version)) {
                newest = version;
            }
        }
    }
    return newest;
}

}  // namespace tensorup
