#include "project/folder_walk.h"

#include <deque>
#include <set>

#include "messages/project.h"
#include "os/entries.h"

namespace tensorup {
namespace {

constexpr size_t most_code_files = 30000;
constexpr size_t most_folders = 30000;
// So many entries with no code among them, or so many folders in a row with none, are data.
constexpr size_t entries_of_data = 2000;
constexpr size_t folders_of_data = 40;

std::string_view ending_of(std::string_view name) {
    return contains(name, ".") ? name.substr(name.rfind('.') + 1) : "";
}

/// It is not even asked whether such an entry is a folder.
bool is_data_file(std::string_view name) {
    static const std::set<std::string_view> endings = {"bmp", "csv", "dcm", "flac", "gif", "gz",  "jpeg", "jpg", "mat",
                                                       "mp3", "mp4", "npy", "npz",  "png", "tif", "wav",  "xml"};
    return endings.contains(ending_of(name));
}

bool is_model_file(std::string_view name) {
    return has(std::array{"h5", "hdf5", "keras"}, ending_of(name)) || name == "keras_metadata.pb";
}

bool may_name_versions(std::string_view name) {
    return has(std::array{"toml", "yml", "yaml", "lock", "cfg", "dockerfile"}, ending_of(name)) ||
           starts_with_any(name, {"readme", "install", "dockerfile", "pipfile", ".python-version", "runtime.txt"}) ||
           contains(name, "requirement");
}

bool is_foreign_folder(const fs::path& folder, const std::string& name) {
    return name.starts_with('.') || name.ends_with(".egg-info") ||
           has(std::array{"__pycache__", "__macosx", "node_modules", "site-packages", "dist-packages"}, name) ||
           is_file(folder / "pyvenv.cfg") || is_folder(folder / "conda-meta") ||
           (name == "build" && is_folder(folder / "lib"));
}

class FolderWalk {
  public:
    explicit FolderWalk(fs::path root) : root_(std::move(root)) {}

    Result<ProjectFiles> run(Depth depth) {
        std::deque<Strings> waiting = {{""}};
        for (; !waiting.empty(); waiting.pop_front()) {
            size_t barren = 0;
            for (size_t i = 0; i < waiting.front().size() && barren < folders_of_data; ++i) {
                const auto code_before = files_.code.size();
                auto below = read_folder(waiting.front()[i]);
                barren = files_.code.size() > code_before || !below.empty() ? 0 : barren + 1;
                TRY(check_limits());
                if (depth == Depth::all && !below.empty()) {
                    waiting.push_back(std::move(below));
                }
            }
        }
        return files_;
    }

  private:
    Result<> check_limits() {
        if (files_.code.size() > most_code_files || ++folders_ > most_folders) {
            return fail(
                error(Cause::bad_input, msg::project::too_large({.folder = to_utf8(root_), .limit = most_code_files}))
                    .with_fix(msg::project::too_large_fix()));
        }
        return {};
    }

    /// Gives the folders in it.
    Strings read_folder(const std::string& prefix) {
        Strings names;
        for (const auto& entry : folder_entries(root_ / to_path(prefix))) {
            names.push_back(to_utf8(entry.filename()));
        }
        if (!prefix.empty() && names.size() > entries_of_data &&
            std::none_of(names.begin(), names.end(), is_code_file)) {
            return {};
        }
        std::sort(names.begin(), names.end());
        Strings folders;
        for (const auto& name : names) {
            const auto small = lower(name);
            const auto path = prefix + name;
            if (is_code_file(name)) {
                files_.code.push_back(path);
            } else if (is_model_file(small)) {
                files_.models.push_back(path);
            } else if (is_data_file(small)) {
                continue;
            } else if (const auto place = root_ / to_path(path); look_at(place).kind == EntryKind::folder) {
                if (!is_foreign_folder(place, small)) {
                    folders.push_back(path + "/");
                }
            } else if (may_name_versions(small) || (prefix.ends_with("requirements/") && small.ends_with(".txt"))) {
                files_.others.push_back(path);
            }
        }
        return folders;
    }

    fs::path root_;
    ProjectFiles files_;
    size_t folders_ = 0;
};

}  // namespace

bool is_code_file(std::string_view name) {
    return (name.ends_with(".py") || name.ends_with(".ipynb")) && !name.starts_with("._");
}

Result<ProjectFiles> list_project_files(const fs::path& folder, Depth depth) {
    return FolderWalk(folder).run(depth);
}

}  // namespace tensorup
