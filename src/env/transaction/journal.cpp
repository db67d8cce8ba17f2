#include "env/transaction/journal.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "os/entries.h"
#include "os/sha256.h"
#include "os/system.h"
#include "python/requirement.h"

namespace tensorup {
namespace {

// While a command runs, this file is written again and again. After a kill its time says when the command stopped.
constexpr const char* clock_name = "clock";
constexpr std::chrono::milliseconds tick_interval{50};
constexpr long long milliseconds_after_last_tick = 300;

std::string journal_line(const nlohmann::json& json) {
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

bool is_safe_name(const std::string& name) {
    return !name.empty() && !to_path(name).has_root_path() && !has(split(name, "/\\"), "..");
}

void add_package_name(std::string_view text, Strings& names) {
    const auto name = normalize_name(text.substr(0, text.find_first_of(" \t[<>=!~@;")));
    if (!text.starts_with('-') && parse_requirement(name)) {
        names.push_back(name);
    }
}

/// Those in its arguments, and in the lists that tensorup wrote for it.
Strings packages_named_by(const Step& step, const fs::path& own_folder) {
    Strings names = {"pip", "setuptools"};
    for (const auto& argument : step.command.arguments) {
        add_package_name(argument, names);
    }
    for (const char* list : {"requirements.txt", "constraints.txt", "proven.txt"}) {
        for (const auto& line : split(read_bytes(own_folder / list, 16U << 20U).value_or(""), "\n")) {
            add_package_name(line, names);
        }
    }
    return names;
}

std::string unpacked_cache_of(const Command& command) {
    const auto setting = [&](const char* name) {
        return (command.variables.contains(name) ? command.variables.at(name) : variable(name)).value_or("");
    };
    if (command.arguments.at(0) == "uv") {
        return to_utf8(to_path(setting("UV_CACHE_DIR")) / "archive-v0");
    }
    return command.arguments[0] == "micromamba" ? to_utf8(to_path(setting("MAMBA_ROOT_PREFIX")) / "pkgs") : "";
}

}  // namespace

Journal Journal::parse(std::string_view text) {
    Journal journal;
    try {
        for (const auto& line : split_lines(text)) {
            const auto json = nlohmann::json::parse(line, [](int depth, auto, const auto&) { return depth < 4; });
            if (json.contains("schema")) {
                if (json.at("schema") != 1) {
                    break;
                }
                journal.is_new = json.at("new");
            } else if (json.contains("start")) {
                journal.commands.push_back(
                    {json.at("start"), 0, json.at("writes"), json.at("packages"), json.at("cache")});
                std::erase_if(journal.commands.back().writes,
                              [](const std::string& name) { return !is_safe_name(name); });
            } else if (json.contains("end") && !journal.commands.empty()) {
                journal.commands.back().end = json.at("end");
            } else if (const std::string name = json.at("write"); is_safe_name(name)) {
                journal.written[name].push_back(json.at("sha256"));
            }
        }
    } catch (const nlohmann::json::exception&) {
        // Cut short by the kill, or by a full disk.
    }
    return journal;
}

Journal Journal::read(const fs::path& folder) {
    auto journal = parse(read_bytes(folder / JournalWriter::file_name, 64U << 20U).value_or(""));
    if (!journal.commands.empty() && journal.commands.back().end == 0) {
        journal.commands.back().end =
            look_at(folder / clock_name).modified + ticks_per_second() * milliseconds_after_last_tick / 1000;
    }
    return journal;
}

std::vector<const JournalCommand*> Journal::running_at_change(const fs::path& path) const {
    const auto time = changed_at(path);
    std::vector<const JournalCommand*> running;
    for (const auto& command : commands) {
        if (command.start <= time && time <= command.end) {
            running.push_back(&command);
        }
    }
    return running;
}

Result<> JournalWriter::start(bool is_new) {
    journal_.is_new = is_new;
    TRY(write_file(folder_ / clock_name, "."));
    return write_file(folder_ / file_name, journal_line({{"schema", 1}, {"new", is_new}}));
}

Result<> JournalWriter::append_line(const std::string& line) const {
    std::ofstream file(for_system(folder_ / file_name), std::ios::binary | std::ios::app);
    file << line << std::flush;
    if (!file) {
        return fail(file_error(folder_ / file_name, {errno, std::generic_category()}));
    }
    return {};
}

long long JournalWriter::tick() {
    last_tick_ = std::chrono::steady_clock::now();
    std::fstream(for_system(folder_ / clock_name), std::ios::binary | std::ios::in | std::ios::out) << '.';
    return look_at(folder_ / clock_name).modified;
}

/// What an earlier step of this run made was not there before.
Result<> JournalWriter::save_unless_ours(const std::string& name) const {
    const auto is_below = [&](const JournalCommand& command) { return starts_with_any(name, command.writes); };
    const auto file = snapshot_.current(name);
    if (!path_exists(file) || journal_.written.contains(name) || !journal_.running_at_change(file).empty() ||
        std::any_of(journal_.commands.begin(), journal_.commands.end(), is_below)) {
        return {};
    }
    return snapshot_.add(name);
}

Result<> JournalWriter::before(const Step& step) {
    const auto& root = snapshot_.root();
    if (step.file) {
        const auto name = name_below(root, to_path(step.file->path));
        TRY(save_unless_ours(name));
        const auto& hash = journal_.written[name].emplace_back(sha256(step.file->content));
        return append_line(journal_line({{"write", name}, {"sha256", hash}}));
    }
    JournalCommand command{.cache = unpacked_cache_of(step.command)};
    for (const auto& path : step.writes) {
        const auto name = name_below(root, to_path(path));
        FileNames present;
        add_files_below(root, name, present);
        for (const auto& file : present) {
            TRY(save_unless_ours(file));
        }
        command.writes.push_back(path.ends_with('/') || path.ends_with('\\') ? name + "/" : name);
    }
    command.packages = step.changes_packages ? packages_named_by(step, folder_.parent_path()) : Strings();
    command.start = command.end = tick();
    journal_.commands.push_back(command);
    return append_line(journal_line({{"start", command.start},
                                     {"writes", command.writes},
                                     {"packages", command.packages},
                                     {"cache", command.cache}}));
}

void JournalWriter::during() {
    if (std::chrono::steady_clock::now() - last_tick_ >= tick_interval) {
        tick();
    }
}

void JournalWriter::after() {
    journal_.commands.back().end = tick();
    // If the disk is full, the clock tells the next run the same.
    std::ignore = append_line(journal_line({{"end", journal_.commands.back().end}}));
}

}  // namespace tensorup
