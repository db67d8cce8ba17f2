#pragma once

#include "bazel/overlay_fs.h"
#include "starlark/interpreter.h"

// What Bazel does before it builds, simulated; private to this layer. The files are evaluated, and the
// implementation of each repository rule is run against a context that writes down its downloads.

namespace tensorup::bazel {

using starlark::Arguments;
using starlark::Kind;
using starlark::Value;

inline constexpr size_t most_steps = 30'000'000;

struct Label {
    /// Empty for the checkout.
    std::string repository;
    std::string package;
    std::string name;

    std::string text() const { return (repository.empty() ? "//" : "@" + repository + "//") + package + ":" + name; }
    std::string path() const { return overlay_path("/@" + repository, "./" + package + "/" + name); }
};

struct Repository {
    enum class Maker {
        starlark,  ///< `rule` holds the arguments of repository_rule.
        bazel,     ///< One of Bazel's own rules, named by `rule_name`.
        unknown,   ///< Something that could not be loaded. Its arguments may still tell.
    };

    std::string name;
    Maker maker = Maker::unknown;
    std::string rule_name;
    Arguments rule;
    Arguments attributes;
    Archive::Origin origin = Archive::Origin::checkout;
    std::string place;
    /// Which stretch between the loads of WORKSPACE declared it.
    int stretch = 0;
    bool prepared = false;
    /// The first thing that went wrong in its implementation.
    std::optional<Text> trouble;
    Declarations found;
};

/// The known strings in a string or a list. Labels count as their text.
Strings texts_in(const Value* value);
std::string text_in(const Value* value);

/// Writes down one download; the hash, if it can be cached.
std::optional<std::string> note_download(Repository& repository, const Value& urls, const Value& checksum,
                                         const std::string& canonical_id = "");

/// Writes down the downloads that the attributes name, by the conventions of Bazel's own rules and of the common
/// others. Gives the hash of the one that `url` or `urls` names.
std::optional<std::string> note_downloads_by_convention(Repository& repository, starlark::Heap& heap);

class Evaluation : starlark::Host {
  public:
    Evaluation(const WorkspaceInputs& inputs, Contents& contents, size_t steps = most_steps);

    /// `file` is at the top of the checkout.
    void run_workspace(const std::string& file);
    void run_module();

    /// Prepares every repository, and gathers what they download.
    Declarations finish();

  private:
    friend class Context;

    Value predeclared(const std::string& name) override;
    Value load(const std::string& text, const std::string& symbol) override;
    void unknown_call(const std::string& name, const Arguments& arguments) override;
    void problem(const starlark::Place& place, const Text& what) override;
    /// One check that fails at the top of a macro must not hide the hundred archives after it.
    bool is_lenient() const override { return running_ == nullptr; }

    void define_workspace_names();
    void define_module_names();
    void run_default_workspace(bool before);
    const starlark::Names* run_file(const Label& label);
    void report_unread(const Label& label, const OverlayFile& file);

    /// As written in the file `from`, which is a label's text.
    Label resolve(std::string_view text, const std::string& from) const;
    Value label_value(const Label& label);
    Value bazel_rule(const std::string& name);
    std::optional<Value> bazel_tool(const Label& label, const std::string& symbol);
    Value existing_rule(const std::string& name);
    std::string place_of(const std::string& name) const;
    void declare(Repository repository);

    void prepare(const std::string& name);
    void prepare_by_bazel(Repository& repository);
    void prepare_by_starlark(Repository& repository);
    void note_python(const Repository& repository);

    const WorkspaceInputs& inputs_;
    starlark::Heap heap_;
    starlark::Interpreter interpreter_;
    OverlayFs disk_;
    starlark::Names names_;

    std::string workspace_name_;
    std::deque<Repository> repositories_;
    std::map<std::string, Repository*> by_name_;
    int stretch_ = 0;
    /// The repository whose implementation is running.
    Repository* running_ = nullptr;

    struct LoadedFile {
        const starlark::Names* names = nullptr;
        std::string source;
        bool from_archive = false;
    };
    std::map<std::string, LoadedFile> files_;
    Declarations found_;
};

}  // namespace tensorup::bazel
