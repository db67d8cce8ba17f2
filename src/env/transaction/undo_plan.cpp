// Installers are other programs, so the journal cannot name each file that they write. A package is ours if its
// metadata changed while a command of ours ran, and that command was asked for it. A file is provably ours if
//
//   - tensorup wrote it, and it has the same hash;
//   - a package of ours lists it, and it has the listed hash;
//   - it changed while a command ran that declares its path, or
//   - it changed while an installer ran, and is a copy, or the start of one, of a file in that installer's cache, or
//     has a name that uv gives a copy until it is whole.

#include "env/transaction/undo_plan.h"

#include "download/cache.h"
#include "os/entries.h"
#include "python/environment.h"
#include "python/requirement.h"

namespace tensorup {
namespace {

using PackageList = std::vector<PackageFiles>;

bool is_uv_temporary(const std::string& name) {
    const auto parts = split(name, "/");
    return std::any_of(parts.begin(), parts.end(), [](std::string_view part) {
        constexpr std::string_view example = ".tmpAb12Cd";
        return part.size() == example.size() && part.starts_with(".tmp") &&
               std::all_of(part.begin() + 1, part.end(), [](unsigned char c) { return std::isalnum(c) != 0; });
    });
}

/// uv's are the folders of `cache`. micromamba's may be further down, under the parts of their channel's address.
void add_unpacked_packages(const fs::path& cache, bool is_conda, std::vector<fs::path>& packages) {
    for (const auto& entry : list_folder(cache)) {
        if (!is_conda || is_folder(entry / "info")) {
            packages.push_back(entry);
        } else if (look_at(entry).kind == EntryKind::folder) {
            add_unpacked_packages(entry, is_conda, packages);
        }
    }
}

class UndoPlanner {
  public:
    UndoPlanner(const Journal& journal, const Snapshot& snapshot)
        : journal_(journal),
          snapshot_(snapshot),
          old_(read_package_files(snapshot.folder())),
          now_(read_package_files(snapshot.root())) {}

    UndoPlan plan() {
        find_wanted();
        sort_present_packages();
        sort_old_packages();
        for (const auto& name : candidates()) {
            decide(name);
        }
        return plan_;
    }

  private:
    /// The packages that our commands named, and all that those require.
    void find_wanted() {
        std::multimap<std::string, std::string> needs;
        Strings pending;
        for (const auto* packages : {&old_, &now_}) {
            for (const auto& package : *packages) {
                for (const auto& need : package.needs) {
                    needs.emplace(package.name, need);
                }
                if (is_tensorflow(package.name) || (package.from_location && changed_in_our_time(package))) {
                    pending.push_back(package.name);
                }
            }
        }
        for (const auto& command : journal_.commands) {
            append(pending, command.packages);
        }
        while (!pending.empty()) {
            const auto name = pending.back();
            pending.pop_back();
            if (wanted_.insert(name).second) {
                for (auto [need, end] = needs.equal_range(name); need != end; ++need) {
                    pending.push_back(need->second);
                }
            }
        }
    }

    bool installer_was_running(const std::string& name) const {
        const auto running = journal_.running_at_change(snapshot_.current(name));
        return std::any_of(running.begin(), running.end(),
                           [](const auto* command) { return !command->packages.empty(); });
    }

    bool changed_in_our_time(const PackageFiles& package) const {
        return std::any_of(package.metadata_files.begin(), package.metadata_files.end(), [&](const std::string& name) {
            return !snapshot_.is_unchanged(name) && installer_was_running(name);
        });
    }

    bool is_as_before(const PackageFiles& package) const {
        return std::all_of(package.metadata_files.begin(), package.metadata_files.end(),
                           [&](const std::string& name) { return snapshot_.is_unchanged(name); });
    }

    bool is_our_package(const PackageFiles& package) const {
        if (journal_.is_guessed) {
            return !package.complete || is_tensorflow(package.name);
        }
        return changed_in_our_time(package) &&
               (package.from_conda || !package.complete || wanted_.contains(package.name));
    }

    void sort_present_packages() {
        std::vector<const PackageFiles*> ours;
        for (const auto& package : now_) {
            if (is_as_before(package)) {
                continue;
            }
            if (is_our_package(package)) {
                ours.push_back(&package);
                continue;
            }
            plan_.kept_packages.push_back(package.name + " " + package.version);
            others_names_.insert(package.name);
            leave_alone(package);
        }
        // Someone has begun to use the new environment, so its Python stays.
        keeps_python_ = journal_.is_new && !plan_.kept_packages.empty();
        for (const auto* package : ours) {
            if (keeps_python_ && package->from_conda && package->complete) {
                leave_alone(*package);
                continue;
            }
            our_files_.insert(package->files.begin(), package->files.end());
            our_metadata_.insert(package->metadata_files.begin(), package->metadata_files.end());
        }
    }

    void leave_alone(const PackageFiles& package) {
        others_files_.insert(package.metadata_files.begin(), package.metadata_files.end());
        for (const auto& [name, listed] : package.files) {
            others_files_.insert(name);
        }
    }

    void sort_old_packages() {
        for (const auto& package : old_) {
            if (others_names_.contains(package.name)) {
                leave_alone(package);
                continue;
            }
            if (!package.from_conda && !journal_.is_guessed && !wanted_.contains(package.name)) {
                continue;
            }
            const bool is_replaced = !is_as_before(package);
            auto files = package.metadata_files;
            for (const auto& [name, listed] : package.files) {
                files.insert(name);
            }
            for (const auto& name : files) {
                (is_replaced ? replaced_files_ : restorable_).insert(name);
                if (is_replaced) {
                    replaced_folders_.insert(name.substr(0, name.rfind('/')));
                }
            }
        }
    }

    FileNames candidates() const {
        const auto& root = snapshot_.root();
        auto names = files_within_reach(root, now_);
        names.merge(snapshot_.names());
        for (const auto& [name, hashes] : journal_.written) {
            names.insert(name);
        }
        for (const auto& command : journal_.commands) {
            for (const auto& start : command.writes) {
                add_files_below(root, start.substr(0, start.find_last_not_of('/') + 1), names);
            }
        }
        // conda puts files anywhere. In a new environment, all that remains is worth naming.
        FileNames others;
        if (journal_.is_new || is_folder(root / "conda-meta")) {
            for (const auto& entry : list_folder(root)) {
                if (const auto name = to_utf8(entry.filename());
                    !has(Strings{Layout::own_folder, "envs", "pkgs"}, name)) {
                    add_files_below(root, name, others);
                }
            }
        }
        for (const auto& name : others) {
            if (journal_.is_new || installer_was_running(name)) {
                names.insert(name);
            }
        }
        return names;
    }

    static bool is_declared(const std::string& name, const JournalCommand& command) {
        return starts_with_any(name, command.writes);
    }

    bool is_copy_from_cache(const std::string& name, const std::string& cache) {
        const auto site = name.find("site-packages/");
        Strings spellings = {name};
        if (site != std::string::npos) {
            append(spellings, {name.substr(site), name.substr(name.find('/', site) + 1)});
        }
        const auto [packages, is_new] = unpacked_.try_emplace(cache);
        if (is_new) {
            add_unpacked_packages(to_path(cache), to_path(cache).filename() != "archive-v0", packages->second);
        }
        for (const auto& spelling : spellings) {
            const auto top = spelling.substr(0, spelling.find('/', spelling.find('/') + 1));
            const auto [holders, is_first] = holders_.try_emplace({cache, top});
            for (const auto& unpacked : is_first ? packages->second : std::vector<fs::path>()) {
                if (path_exists(unpacked / to_path(top))) {
                    holders->second.push_back(unpacked);
                }
            }
            for (const auto& unpacked : holders->second) {
                const auto original = unpacked / to_path(spelling);
                if (starts_with_file(original, snapshot_.current(name)) ||
                    same_content(original, snapshot_.current(name))) {
                    return true;
                }
            }
        }
        return false;
    }

    bool is_provably_ours(const std::string& name) {
        const auto file = snapshot_.current(name);
        // Python 2 keeps its bytecode beside the source.
        const bool is_of_our_source = name.ends_with(".pyc") && our_files_.contains(name.substr(0, name.size() - 1));
        if (is_compiled_python(name) || is_of_our_source || our_metadata_.contains(name)) {
            return true;
        }
        if (const auto written = journal_.written.find(name);
            written != journal_.written.end() && has(written->second, sha256_of_file(file))) {
            return !keeps_python_ || name != "conda-meta/history";
        }
        const auto running = journal_.running_at_change(file);
        if (const auto listed = our_files_.find(name);
            listed != our_files_.end() && (!listed->second.sha256.empty() || installer_was_running(name)) &&
            listed->second.matches(file)) {
            return true;
        }
        return std::any_of(running.begin(), running.end(), [&](const JournalCommand* command) {
            return (is_declared(name, *command) && !keeps_python_) ||
                   (!command->cache.empty() && !command->packages.empty() &&
                    (is_uv_temporary(name) || is_copy_from_cache(name, command->cache)));
        });
    }

    /// For a file of the snapshot that is gone.
    bool did_we_remove(const std::string& name) const {
        const auto folder = name.substr(0, is_compiled_python(name) ? name.rfind("/__pycache__/") : name.rfind('/'));
        return replaced_files_.contains(name) || restorable_.contains(name) || journal_.written.contains(name) ||
               (replaced_folders_.contains(folder) && (is_compiled_python(name) || name.ends_with(".pyc"))) ||
               std::any_of(journal_.commands.begin(), journal_.commands.end(),
                           [&](const JournalCommand& command) { return is_declared(name, command); });
    }

    void decide(const std::string& name) {
        if (others_files_.contains(name)) {
            return;
        }
        if (snapshot_.is_unchanged(name)) {
            if (our_files_.contains(name) && !journal_.commands.empty() &&
                look_at(snapshot_.saved(name)).modified > journal_.commands.front().start &&
                !replaced_files_.contains(name)) {
                plan_.overwritten.push_back(name);
            }
            return;
        }
        const bool was_there = path_exists(snapshot_.saved(name)) && !is_folder_itself(snapshot_.saved(name));
        const auto file = snapshot_.current(name);
        if (!path_exists(file)) {
            if (was_there && did_we_remove(name)) {
                plan_.restore.push_back(name);
            }
        } else if (is_folder_itself(file) ||
                   (look_at(file).kind == EntryKind::link && is_folder_itself(snapshot_.saved(name)))) {
            return;
        } else if (is_provably_ours(name)) {
            (was_there ? plan_.restore : plan_.remove).push_back(name);
        } else if (our_files_.contains(name) || replaced_files_.contains(name)) {
            plan_.set_aside.push_back(name);
            if (was_there) {
                plan_.restore.push_back(name);
            }
        } else if (!keeps_python_ || journal_.running_at_change(file).empty()) {
            plan_.kept_files.push_back(name);
        }
    }

    static bool is_folder_itself(const fs::path& path) { return look_at(path).kind == EntryKind::folder; }

    const Journal& journal_;
    const Snapshot& snapshot_;
    PackageList old_;
    PackageList now_;
    UndoPlan plan_;

    std::set<std::string> wanted_;
    bool keeps_python_ = false;
    std::map<std::string, ListedFile, NameOrder> our_files_;
    FileNames our_metadata_;
    /// The packages that someone else has installed since, their files, and those of the versions that they replaced.
    std::set<std::string> others_names_;
    FileNames others_files_;
    /// Of the old packages that we removed.
    FileNames replaced_files_;
    FileNames replaced_folders_;
    /// Of those that we may have begun to remove.
    FileNames restorable_;
    std::map<std::string, std::vector<fs::path>> unpacked_;
    /// The unpacked packages of a cache that have a path, by the cache and the start of that path.
    std::map<std::pair<std::string, std::string>, std::vector<fs::path>> holders_;
};

}  // namespace

UndoPlan plan_undo(const Journal& journal, const Snapshot& snapshot) {
    return UndoPlanner(journal, snapshot).plan();
}

}  // namespace tensorup
