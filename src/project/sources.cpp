#include "project/sources.h"

#include <unordered_map>
#include <unordered_set>

#include "messages/project.h"
#include "os/entries.h"
#include "project/history.h"
#include "project/own_modules.h"
#include "project/project_reader.h"

namespace tensorup {
namespace {

using Role = SourceFile::Role;

// A larger script is generated data, and a larger notebook is pictures.
constexpr size_t largest_script = 4U << 20U;
constexpr size_t largest_notebook = 64U << 20U;
constexpr size_t most_code = 1U << 30U;
constexpr int months_until_stale = 30;

Role role_by_name(const std::string& path) {
    static const NameSet unused = {"3rdparty",   "archive", "archived", "backup",   "bak",     "deprecated", "doc",
                                   "docs",       "extern",  "external", "obsolete", "old",     "temp",       "third",
                                   "thirdparty", "tmp",     "unused",   "vendor",   "vendored"};
    static const NameSet side = {"benchmark", "benchmarks", "conftest", "contrib", "contributed", "legacy",      "misc",
                                 "tf1",       "v1",         "tests",    "testing", "tools",       "experimental"};
    const auto small = lower(path);
    const auto folders = split(small.substr(0, small.rfind('/') + 1), "/_-. ");
    const auto name = small.substr(small.rfind('/') + 1);
    const auto words = split(name, "_-. ");
    const auto has_any = [](const Strings& some, const NameSet& set) {
        return std::any_of(some.begin(), some.end(), [&](const std::string& word) { return set.contains(word); });
    };
    if (has_any(folders, unused) || name == "setup.py") {
        return Role::unused;
    }
    const bool is_left_over = has_any(words, {"old", "bak", "backup", "deprecated", "legacy", "conftest"});
    return is_left_over || has_any(folders, side) || has(folders, "test") ? Role::side : Role::main;
}

bool uses_tensorflow(const SourceFile& file) {
    return std::any_of(file.code.uses.begin(), file.code.uses.end(),
                       [](const Use& use) { return use.top_module() == "tensorflow" || use.top_module() == "keras"; });
}

class CodeFiles {
  public:
    CodeFiles(const ProjectFiles& files, const Strings& named, const ProjectKnowledge& known, Codebase& codebase)
        : root_(to_path(codebase.folder)),
          listed_(files.code.begin(), files.code.end()),
          is_whole_(named.empty()),
          own_(
              files.code, [this](const std::string& path) { return exists(path); }, known),
          codebase_(codebase) {
        for (const auto& path : is_whole_ ? files.code : named) {
            position_of(path);
        }
        codebase.own_modules = own_.top_names();
    }

    Result<> read() {
        // The list grows while it is read.
        for (size_t i = 0; i < files().size(); ++i) {
            TRY(read_file(i));
        }
        set_dates();
        set_roles();
        name_keras();
        return {};
    }

  private:
    std::vector<SourceFile>& files() { return codebase_.files; }

    bool exists(const std::string& path) const {
        return is_whole_ ? listed_.contains(path) : is_file(root_ / to_path(path));
    }

    size_t position_of(const std::string& path) {
        const auto [found, is_new] = positions_.try_emplace(path, files().size());
        if (is_new) {
            files().push_back({path});
        }
        return found->second;
    }

    Result<Code> read_code(const std::string& path) {
        const bool is_notebook = path.ends_with(".ipynb");
        const auto text = read_text(root_ / to_path(path), is_notebook ? largest_notebook : largest_script);
        TRY(text);
        bytes_read_ += text->size();
        auto code = is_notebook ? read_notebook(*text) : read_python(*text);
        if (!code) {
            return fail(bad_line(to_path(path), 0, msg::project::not_a_notebook()));
        }
        return std::move(*code);
    }

    Result<> read_file(size_t position) {
        const auto path = files()[position].path;
        auto code = read_code(path);
        if (bytes_read_ > most_code) {
            return fail(error(Cause::bad_input, msg::project::too_much_code({.folder = codebase_.folder}))
                            .with_fix(msg::project::too_large_fix()));
        }
        if (!code && !is_whole_ && position == 0) {
            return fail(code.error());
        }
        if (!code) {
            if (constexpr size_t most_notes = 5; ++unread_ <= most_notes) {
                codebase_.manifest.notes.push_back(code.error().as(Severity::note));
            }
            return {};
        }
        separate_own_modules(*code, position);
        files()[position].code = std::move(*code);
        return {};
    }

    void separate_own_modules(Code& code, size_t position) {
        const auto path = files()[position].path;
        NameSet own_tops;
        for (const auto& use : code.uses) {
            const auto loaded = use.kind <= Use::Kind::imported ? own_.files_of(use.name, path) : std::nullopt;
            if (!loaded) {
                continue;
            }
            own_tops.emplace(use.top_module());
            for (const auto& file : *loaded) {
                const auto other = position_of(file);
                auto& from = files()[position];
                (use.need == Use::Need::always ? from.imports : from.may_import).push_back(other);
            }
        }
        std::erase_if(code.uses, [&](const Use& use) {
            return use.kind != Use::Kind::of_keras && own_tops.contains(use.top_module());
        });
    }

    /// One late fix does not make a project young, so the day is that by which most of its TensorFlow code had its last
    /// change.
    void set_dates() {
        const auto history = read_history(root_);
        std::vector<std::pair<int, Date>> days;
        bool is_tracked = false;
        for (auto& file : files()) {
            const auto committed = history.last_changes.find(file.path);
            is_tracked = is_tracked || committed != history.last_changes.end();
            file.changed = committed != history.last_changes.end()
                               ? committed->second
                               : date_of(look_through_links(root_ / to_path(file.path)).modified);
            const int distance = (role_by_name(file.path) == Role::main ? 0 : 1) + (uses_tensorflow(file) ? 0 : 2);
            days.emplace_back(distance, *file.changed);
        }
        if (days.empty()) {
            return;
        }
        std::sort(days.begin(), days.end());
        std::erase_if(days, [nearest = days[0].first](const auto& day) { return day.first != nearest; });
        codebase_.changed = days[days.size() * 3 / 4].second;
        codebase_.last_change = days.back().second;
        codebase_.has_history = is_tracked && history.is_spread;
        if (codebase_.has_history) {
            for (const auto& requirement : codebase_.manifest.requirements) {
                const auto committed = history.last_changes.find(requirement.origin.file);
                // A change years after the code is more often a fix for a scanner than work on the project.
                if (committed != history.last_changes.end() && committed->second < codebase_.changed->plus_months(12)) {
                    codebase_.changed = std::max(*codebase_.changed, committed->second);
                    break;
                }
            }
        }
    }

    void set_roles() {
        for (auto& file : files()) {
            const bool is_stale =
                codebase_.has_history && file.changed->plus_months(months_until_stale) < *codebase_.changed;
            file.role = is_whole_ ? std::max(role_by_name(file.path), is_stale ? Role::side : Role::main) : Role::main;
        }
        // Where all the TensorFlow code is in tests or docs, that is the project.
        auto best = Role::unused;
        for (const auto& file : files()) {
            best = uses_tensorflow(file) ? std::min(best, file.role) : best;
        }
        for (auto& file : files()) {
            file.role = file.role == best && uses_tensorflow(file) && file.path != "setup.py" ? Role::main : file.role;
        }
        pass_on(Role::main);
        pass_on(Role::side);
    }

    void pass_on(Role role) {
        std::vector<size_t> waiting;
        for (size_t i = 0; i < files().size(); ++i) {
            if (files()[i].role == role) {
                waiting.push_back(i);
            }
        }
        while (!waiting.empty()) {
            const auto& file = files()[waiting.back()];
            waiting.pop_back();
            for (const auto* others : {&file.imports, &file.may_import}) {
                for (const auto other : *others) {
                    if (files()[other].role > role) {
                        files()[other].role = role;
                        waiting.push_back(other);
                    }
                }
            }
        }
    }

    /// What a model is asked belongs to the Keras that most of the code uses.
    void name_keras() {
        std::map<std::string, size_t> votes;
        for (const auto& file : files()) {
            for (const auto& use : file.code.uses) {
                for (const char* keras : {"keras.", "tensorflow.keras."}) {
                    if (file.role == Role::main && use.need != Use::Need::optional && use.name.starts_with(keras)) {
                        ++votes[keras];
                    }
                }
            }
        }
        const auto most = std::max_element(votes.begin(), votes.end(),
                                           [](const auto& a, const auto& b) { return a.second < b.second; });
        for (auto& file : files()) {
            for (auto& use : file.code.uses) {
                if (use.kind == Use::Kind::of_keras && most != votes.end()) {
                    use.name = most->first + use.name;
                    use.kind = Use::Kind::guess;
                }
            }
            std::erase_if(file.code.uses, [](const Use& use) { return use.kind == Use::Kind::of_keras; });
        }
    }

    fs::path root_;
    std::unordered_set<std::string> listed_;
    bool is_whole_;
    OwnModules own_;
    Codebase& codebase_;
    std::unordered_map<std::string, size_t> positions_;
    size_t bytes_read_ = 0;
    size_t unread_ = 0;
};

}  // namespace

Result<> read_code_files(const ProjectFiles& files, const Strings& named, const ProjectKnowledge& known,
                         Codebase& codebase) {
    return CodeFiles(files, named, known, codebase).read();
}

}  // namespace tensorup
