#include "project/history.h"

#include "os/process.h"
#include "os/system.h"

namespace tensorup {
namespace {

/// Takes the lines of `git log --name-status`, the newest commit first.
class LogReader {
  public:
    void take(std::string_view line) {
        if (line.starts_with('@')) {
            const auto author = lower(line);
            const auto seconds = parse_integer(line.substr(1, line.find(' ') - 1));
            const bool is_bot = contains(author, "[bot]") || contains(author, "-bot") || contains(author, "dependabot");
            day_ = seconds && !is_bot ? std::optional(Date::from_unix_time(*seconds)) : std::nullopt;
            return;
        }
        const auto words = split(line, "\t");
        if (words.size() < 2) {
            return;
        }
        const auto moved = names_now_.find(words.back());
        const auto name = moved != names_now_.end() ? moved->second : words.back();
        if (words.size() > 2) {
            names_now_[words[1]] = name;
        } else if (day_ && words[0] != "D") {
            history.last_changes.try_emplace(name, *day_);
            first_day_ = first_day_.value_or(*day_);
            history.is_spread = history.is_spread || std::abs(first_day_->days - day_->days) > 1;
        }
    }

    History history;

  private:
    std::optional<Date> day_;
    std::optional<Date> first_day_;
    std::map<std::string, std::string> names_now_;
};

}  // namespace

History read_history(const fs::path& folder) {
    const auto git = find_program("git");
    if (!git) {
        return {};
    }
    // A stranger's .git/config may name programs for signatures, diffs and fetching.
    const Command command{
        {to_utf8(*git), "--no-pager", "-C", to_utf8(folder), "-c", "core.quotepath=false", "-c", "core.fsmonitor=false",
         "log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color", "--max-count=3000",
         "--find-renames=100%", "--name-status", "--relative", "--format=@%at %an"},
        {{"GIT_ALLOW_PROTOCOL", "none"}, {"GIT_DIR", std::nullopt}, {"GIT_WORK_TREE", std::nullopt}},
        git->parent_path()};
    LogReader reader;
    run_process(command,
                {.time_limit = std::chrono::seconds(10), .on_line = [&](std::string_view line) { reader.take(line); }});
    return reader.history;
}

}  // namespace tensorup
