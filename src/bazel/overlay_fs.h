#pragma once

#include "bazel/declarations.h"

// The files of Bazel's repositories, without writing any. A path is "/@NAME/rest", and the checkout is "/@". Nothing
// outside the checkout, and the folders that it declares as repositories, can be read through this.

namespace tensorup {

/// With no "." or ".." and no trailing slash. It is taken from `folder` unless it is absolute.
std::string overlay_path(std::string_view folder, std::string_view path);

/// NAME, for a path on paper.
std::optional<std::string> repository_of(std::string_view path);

struct OverlayFile {
    enum class State {
        found,
        absent,
        waiting,  ///< It is in a download that is not here yet.
        unknown,
        broken,
    };

    State state = State::unknown;
    std::string text;
    /// The download that holds it, if one does.
    std::string sha256;
    Text trouble;
};

class OverlayFs {
  public:
    /// `prepare` is called with a repository's name before a file of it is looked for.
    OverlayFs(Contents& contents, std::function<void(const std::string&)> prepare)
        : contents_(contents), prepare_(std::move(prepare)) {}

    // What is placed later hides what was there.

    void place_text(const std::string& path, std::optional<std::string> text);
    void place_link(const std::string& path, const std::string& target);
    void place_folder(const std::string& path, const fs::path& folder);
    void place_download(const std::string& path, const std::string& sha256);
    /// The members of a download, or of `files`, that are under `prefix`.
    void place_members(const std::string& path, const std::string& sha256, const std::string& prefix,
                       const TextFiles* files = nullptr);
    /// From here on, files that are not known to be there may be.
    void place_unknown(const std::string& path);
    /// `diff` is the path of a patch for the files under `path`.
    void place_patch(const std::string& path, const std::string& diff, int strip);

    OverlayFile read(const std::string& path) { return look(path, true, 0); }

    /// Of a file or folder. Opens no archive for a file that cannot matter.
    std::optional<bool> exists(const std::string& path);

    /// The hash of the download that was placed at exactly this path.
    std::optional<std::string> download_at(const std::string& path) const;

    /// The downloads whose content was asked for.
    const Strings& downloads_read() const { return read_; }

  private:
    struct Layer {
        enum class Kind { text, link, folder, download, members, unknown, patch };

        Kind kind;
        std::string path;
        /// The text, the link's target, the hash or the patch's path.
        std::string source;
        std::string prefix;
        fs::path folder;
        const TextFiles* files = nullptr;
        int strip = 0;
    };

    void place(Layer layer);
    OverlayFile look(const std::string& path, bool with_text, int depth);
    OverlayFile look_in(const Layer& layer, const std::string& rest, bool with_text, int depth);
    OverlayFile look_in_members(const Layer& layer, const std::string& rest);
    void note_read(const std::string& sha256);

    Contents& contents_;
    std::function<void(const std::string&)> prepare_;
    std::map<std::string, std::vector<Layer>> layers_;
    Strings read_;
    size_t looks_ = 0;
};

}  // namespace tensorup
