// An environment holds absolute paths to itself, so it cannot be built elsewhere and moved into place. It is changed
// where it stands, and one of two marks in .tensorup says how to undo that, to this run or the next:
//
//   creating   the environment is new; remove it.
//   before/    a tree of hard links to every file as it was; put them back. Installers replace a file rather than write
//              into it, so this costs no space, and the few files that are appended to are copied instead.

#include "jobs/install/transaction.h"

#include <utility>

#include "os/entries.h"

namespace tensorup {
namespace {

fs::path own(const fs::path& root, const char* name) {
    return root / Layout::own_folder / name;
}

/// Whether this entry at the top of an environment belongs to it. People keep a project and a venv in one folder.
bool is_part(const fs::path& entry, bool conda) {
    const auto name = to_utf8(entry.filename());
    if (conda) {
        return !has(Strings{Layout::own_folder, "envs", "pkgs", "lost+found"}, name);
    }
    return has(Strings{"bin", "etc", "include", "lib", "lib64", "man", "share", "scripts", "pyvenv.cfg", "pip.conf",
                       "pip.ini", ".lock"},
               lower(name));
}

bool is_written_in_place(const fs::path& file) {
    const auto extension = file.extension();
    return file.filename() == "history" || extension == ".pth" || extension == ".cfg" ||
           has(Strings{"bin", "Scripts"}, to_utf8(file.parent_path().filename())) ||
           file.parent_path().parent_path().filename() == "kernels";
}

Result<> link_tree(const fs::path& from, const fs::path& to) {
    if (was_interrupted()) {
        return fail(cause::interrupted, say("os.interrupted"));
    }
    constexpr uintmax_t small_file = 1U << 16U;
    const auto facts = look_at(from);
    std::error_code code;
    if (facts.kind == EntryKind::folder) {
        code = make_folder(to, from);
        for (const auto& entry : code ? std::vector<fs::path>() : list_folder(from)) {
            TRY(link_tree(entry, to / entry.filename()));
        }
    } else if (facts.kind == EntryKind::link) {
        code = copy_entry(from, to);
    } else if (facts.kind == EntryKind::file) {
        // Python trusts its compiled files by the time on their source, so a copy keeps that.
        const bool copy = is_written_in_place(from) && facts.size < small_file;
        code = copy || hard_link(from, to) ? copy_entry(from, to) : code;
    }
    return code ? Result<>(fail(file_error(to, code))) : Result<>();
}

/// Makes the lists that steps write into our own folder the same in `to` as in `from`.
Result<> copy_lists(const fs::path& from, const fs::path& to) {
    for (const auto& file : list_folder(to)) {
        TRY(file.extension() == ".txt" ? remove_tree(file) : Result<>());
    }
    for (const auto& file : list_folder(from)) {
        if (const auto code = file.extension() == ".txt" ? copy_entry(file, to / file.filename()) : std::error_code()) {
            return fail(file_error(to, code));
        }
    }
    return {};
}

/// Can be killed at any point and run again: the list of names stays until every entry is back.
Result<> restore(const fs::path& root) {
    const auto before = own(root, "before");
    const auto listed = read_bytes(before / "names", 1U << 20U);
    TRY(listed);
    const auto names = split_lines(*listed);
    for (const auto& entry : list_folder(root)) {
        if (is_part(entry, has(names, "conda-meta")) && !has(names, to_utf8(entry.filename()))) {
            TRY(remove_tree(entry));
        }
    }
    for (const auto& saved : list_folder(before / "tree")) {
        // Set aside whole: Windows would stop a removal half way, at a file that a running Python has loaded.
        const auto current = root / saved.filename();
        TRY(make_folders(before / "undone"));
        TRY(path_exists(current) ? move_path(current, before / "undone" / saved.filename()) : Result<>());
        TRY(move_path(saved, current));
    }
    TRY(copy_lists(before, before.parent_path()));
    return remove_tree(before / "names");
}

/// `everything` is safe within the run that found the folder empty. Later, people may have put files there.
Result<> remove_new_environment(const fs::path& root, bool everything) {
    const bool conda = is_folder(root / "conda-meta");
    for (const auto& entry : list_folder(root)) {
        const bool ours = is_part(entry, everything || conda) || entry.filename() == "CACHEDIR.TAG" ||
                          entry.filename() == ".gitignore";
        TRY(ours ? remove_tree(entry) : Result<>());
    }
    TRY(remove_tree(own(root, "install.json")));
    return remove_tree(own(root, "creating"));
}

/// Windows keeps the files of a Python that is still running. They are put out of the way, for a later run to remove.
void discard_snapshots(const fs::path& root) {
    const auto entries = list_folder(root / Layout::own_folder);
    for (const auto& entry : entries) {
        const auto name = to_utf8(entry.filename());
        if (name.starts_with("before") && !remove_tree(entry) && name == "before") {
            const auto now = std::chrono::system_clock::now().time_since_epoch().count();
            move_path(entry, entry.parent_path() / ("before-" + std::to_string(now)));
        }
    }
}

Result<> undo(const fs::path& root, bool same_run) {
    if (path_exists(own(root, "creating"))) {
        TRY(remove_new_environment(root, same_run));
    } else if (path_exists(own(root, "before") / "names")) {
        TRY(restore(root));
    }
    discard_snapshots(root);
    return {};
}

}  // namespace

Result<Transaction> Transaction::open(const fs::path& root, Progress& progress) {
    fs::path first_made;
    for (auto folder = root / Layout::own_folder; !path_exists(folder) && folder.has_relative_path();
         folder = folder.parent_path()) {
        first_made = folder;
    }
    auto lock = FileLock::acquire(own(root, "lock"), [&] {
        progress.stage(say("install.waiting", {{"env", to_utf8(root)}}));
    });
    TRY(lock);
    Transaction transaction(root, first_made, std::move(*lock));
    if (is_unfinished(root)) {
        progress.stage(say("install.recovering"));
    }
    TRY(undo(root, false));
    return transaction;
}

Result<> Transaction::check_finished(const fs::path& root) {
    if (is_unfinished(root)) {
        return fail(error(cause::broken_install, say("verify.unfinished", {{"env", to_utf8(root)}}))
                        .with_fix(say("verify.unfinished-fix")));
    }
    return {};
}

bool Transaction::is_unfinished(const fs::path& root) {
    return path_exists(own(root, "creating")) || path_exists(own(root, "before") / "names");
}

Transaction::Transaction(fs::path root, fs::path first_made, FileLock lock)
    : root_(std::move(root)), first_made_(std::move(first_made)), lock_(std::move(lock)) {}

Transaction::Transaction(Transaction&& other) noexcept
    : root_(std::exchange(other.root_, {})), first_made_(std::move(other.first_made_)), lock_(std::move(other.lock_)) {}

Transaction::~Transaction() {
    if (root_.empty() || is_unfinished(root_) || path_exists(own(root_, "install.json"))) {
        return;
    }
    for (const auto& entry : list_folder(root_ / Layout::own_folder)) {
        if (entry.filename() != "lock") {
            remove_tree(entry);
        }
    }
    lock_.remove();
    // A folder goes only when it is empty, so a run that was waiting keeps its new lock.
    remove_entry(root_ / Layout::own_folder);
    const auto outermost = first_made_.native().size();
    for (auto folder = root_;
         outermost > 0 && folder.native().size() >= outermost && is_folder(folder) && !remove_entry(folder);) {
        folder = folder.parent_path();
    }
}

Result<> Transaction::begin() {
    const auto kind = Environment::at(root_).kind;
    if (kind == Environment::Kind::nothing) {
        return write_file(own(root_, "creating"), "");
    }
    const auto before = own(root_, "before");
    TRY(remove_tree(before).map_error([](const Finding& f) { return f.with_fix(say("sign.locked-fix")); }));
    TRY(make_folders(before / "tree"));
    TRY(copy_lists(before.parent_path(), before));
    Strings names;
    for (const auto& entry : list_folder(root_)) {
        if (is_part(entry, kind == Environment::Kind::conda)) {
            names.push_back(to_utf8(entry.filename()));
            TRY(link_tree(entry, before / "tree" / entry.filename()));
        }
    }
    return write_file(before / "names", join(names, "\n"));
}

Result<> Transaction::commit() {
    TRY(remove_tree(own(root_, "creating")));
    TRY(remove_tree(own(root_, "before") / "names"));
    discard_snapshots(root_);
    return {};
}

Result<> Transaction::roll_back() {
    return undo(root_, true);
}

}  // namespace tensorup
