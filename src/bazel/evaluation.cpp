#include "bazel/evaluation.h"
#include "messages/unresolved.h"

namespace tensorup::bazel {
namespace {

constexpr size_t most_repositories = 20'000;
constexpr std::string_view embedded = "bazel-embedded";

std::string spelled(const starlark::Place& place) {
    return place.file + ":" + std::to_string(place.line);
}

}  // namespace

Evaluation::Evaluation(const WorkspaceInputs& inputs, Contents& contents, size_t steps)
    : inputs_(inputs),
      heap_(steps),
      interpreter_(heap_, *this),
      disk_(contents, [this](const std::string& name) { prepare(name); }) {
    const auto bazel_root = "/@" + std::string(embedded);
    disk_.place_folder("/@", inputs.checkout);
    if (inputs.bazel_files != nullptr) {
        disk_.place_members(bazel_root, "", "", inputs.bazel_files);
    }
    disk_.place_link("/@bazel_tools", bazel_root + "/embedded_tools");
    for (const auto& [name, folder] : inputs.overrides) {
        disk_.place_folder("/@" + name, folder);
    }
    names_["__embedded_dir__"] = bazel_root;
    define_workspace_names();
}

void Evaluation::run_workspace(const std::string& file) {
    run_default_workspace(true);
    found_.is_unreadable = run_file({"", "", file}) == nullptr;
    run_default_workspace(false);
}

void Evaluation::run_module() {
    define_module_names();
    found_.is_unreadable = run_file({"", "", "MODULE.bazel"}) == nullptr;
}

/// Bazel puts some lines of its own before the user's, which give it its embedded repositories, and the rest after.
void Evaluation::run_default_workspace(bool before) {
    if (inputs_.bazel_files == nullptr) {
        return;
    }
    for (const auto& [path, text] : *inputs_.bazel_files) {
        if (path.ends_with(".WORKSPACE") && !contains(path, "/") && contains(text, "__embedded_dir__") == before) {
            ++stretch_;
            run_file({std::string(embedded), "", path});
        }
    }
    ++stretch_;
}

Label Evaluation::resolve(std::string_view text, const std::string& from) const {
    const auto slashes = from.find("//");
    Label label{from.starts_with('@') ? from.substr(1, slashes - 1) : ""};
    if (text.starts_with('@')) {
        const auto end = std::min(text.find("//"), text.size());
        const auto start = std::min(text.find_first_not_of('@'), end);
        auto name = std::string(text.substr(start, end - start));
        const auto owner = by_name_.find(label.repository);
        const auto* mapping = owner != by_name_.end() ? owner->second->attributes.find("repo_mapping") : nullptr;
        if (mapping != nullptr && mapping->is(Kind::dict)) {
            const auto mapped = text_in(mapping->dict().find("@" + name));
            if (!mapped.empty()) {
                name = mapped.substr(1);
            }
        }
        label.repository = name == workspace_name_ ? "" : name;
        if (end == text.size()) {
            return {label.repository, "", name};
        }
        text.remove_prefix(end);
    }
    if (!text.starts_with("//")) {
        label.package = slashes == std::string::npos ? "" : from.substr(slashes + 2, from.find(':') - slashes - 2);
        label.name = text.substr(text.starts_with(':') ? 1 : 0);
        return label;
    }
    const auto colon = text.find(':');
    label.package = text.substr(2, colon - 2);
    label.name = colon == std::string_view::npos ? file_name_of(label.package) : text.substr(colon + 1);
    return label;
}

Value Evaluation::predeclared(const std::string& name) {
    const auto found = names_.find(name);
    return found != names_.end() ? found->second : Value::unknown();
}

const starlark::Names* Evaluation::run_file(const Label& label) {
    if (const auto known = files_.find(label.text()); known != files_.end()) {
        return known->second.names;
    }
    auto file = disk_.read(label.path());
    if (file.state != OverlayFile::State::found) {
        report_unread(label, file);
        return nullptr;
    }
    // It is entered first, so that files which load each other come to an end.
    auto& entry = files_[label.text()] = {nullptr, std::move(file.text), !file.sha256.empty()};
    entry.names = interpreter_.run_file(label.text(), entry.source);
    return entry.names;
}

void Evaluation::report_unread(const Label& label, const OverlayFile& file) {
    using State = OverlayFile::State;
    const auto known = by_name_.find(label.repository);
    const auto* repository = known != by_name_.end() ? known->second : nullptr;
    const Text name = label.repository;
    Unresolved item{Unresolved::Kind::failed, label.text(),
                    interpreter_.stack().empty() ? "" : spelled(interpreter_.place())};
    if (label.repository == "bazel_tools") {
        return;
    }
    if (file.state == State::waiting) {
        item.kind = Unresolved::Kind::waiting;
        item.reason = msg::unresolved::waiting({.name = name});
    } else if (file.state == State::broken) {
        item.reason = file.trouble;
    } else if (!label.repository.empty() && !inputs_.overrides.contains(label.repository) &&
               (repository == nullptr || repository->maker == Repository::Maker::unknown)) {
        const bool may_come = repository != nullptr || !found_.unresolved.empty();
        if (may_come) {
            item.kind = Unresolved::Kind::waiting;
        }
        item.reason = may_come ? msg::unresolved::declared_elsewhere({.name = name})
                               : msg::unresolved::undeclared({.name = name});
    } else if (repository != nullptr && repository->trouble && file.state == State::absent) {
        item.reason = *repository->trouble;
    } else if (file.state == State::unknown) {
        item.kind = Unresolved::Kind::generated;
        item.reason = msg::unresolved::generated();
    } else {
        item.reason = msg::unresolved::no_file();
    }
    found_.add(item);
}

Value Evaluation::load(const std::string& text, const std::string& symbol) {
    // Bazel takes the last declaration of a name up to a load in WORKSPACE, and ignores those after it.
    stretch_ += interpreter_.stack().size() == 1 ? 1 : 0;
    const auto label = resolve(text, interpreter_.place().file);
    if (auto tool = bazel_tool(label, symbol)) {
        return *tool;
    }
    const auto* names = run_file(label);
    if (names != nullptr && !names->contains(symbol)) {
        throw starlark::Error{msg::unresolved::no_symbol({.file = label.text(), .symbol = symbol})};
    }
    return names != nullptr ? names->at(symbol) : Value::unknown();
}

void Evaluation::problem(const starlark::Place& place, const Text& what) {
    if (running_ != nullptr && !heap_.is_spent()) {
        running_->trouble = running_->trouble.value_or(what);
    } else if (!interpreter_.is_guessing() || heap_.is_spent()) {
        const auto where = place.file.empty() && running_ != nullptr ? running_->place : spelled(place);
        found_.add(Unresolved{Unresolved::Kind::failed, heap_.is_spent() ? "WORKSPACE" : where, where, what});
    }
}

void Evaluation::unknown_call(const std::string& name, const Arguments& arguments) {
    declare({.rule_name = name, .attributes = arguments});
}

/// The innermost file that spells the name, since those further in are general macros.
std::string Evaluation::place_of(const std::string& name) const {
    constexpr size_t largest_searched = 256U << 10U;
    const auto stack = interpreter_.stack();
    const auto found = std::find_if(stack.rbegin(), stack.rend(), [&](const starlark::Place& place) {
        const auto& source = files_.at(place.file).source;
        return source.size() > largest_searched || contains(source, '"' + name + '"');
    });
    return spelled(found != stack.rend() ? *found : interpreter_.place());
}

void Evaluation::declare(Repository repository) {
    repository.name = text_in(repository.attributes.find("name"));
    const bool is_sure = repository.maker != Repository::Maker::unknown;
    if (repository.name.empty() && is_sure && running_ == nullptr) {
        found_.add(Unresolved{Unresolved::Kind::generated, repository.rule_name, spelled(interpreter_.place()),
                              msg::unresolved::computed_name()});
    }
    if (repository.name.empty() || repository.name.find_first_of("/:@") != std::string::npos || running_ != nullptr ||
        repository.name == "bazel_tools") {
        return;
    }
    const auto known = by_name_.find(repository.name);
    if (known != by_name_.end() && !(is_sure && known->second->maker == Repository::Maker::unknown) &&
        (known->second->stretch != stretch_ || !is_sure)) {
        return;
    }
    heap_.spend(most_steps / most_repositories);
    const auto stack = interpreter_.stack();
    const auto in_archive = [&](const starlark::Place& place) { return files_.at(place.file).from_archive; };
    if (!stack.empty() && stack.front().file.starts_with("@" + std::string(embedded))) {
        repository.origin = Archive::Origin::bazel;
    } else if (std::any_of(stack.begin(), stack.end(), in_archive)) {
        repository.origin = Archive::Origin::nested;
    }
    repository.place = place_of(repository.name);
    repository.stretch = stretch_;
    auto& stored = repositories_.emplace_back(std::move(repository));
    by_name_[stored.name] = &stored;
}

Declarations Evaluation::finish() {
    for (auto& repository : repositories_) {
        if (by_name_.at(repository.name) == &repository) {
            // A remotable rule examines the machines of a build farm. TensorFlow declares a hundred, for its own.
            const auto* remotable = repository.rule.find("remotable");
            if (remotable == nullptr || !remotable->same_as(true) ||
                repository.attributes.find("exec_properties") == nullptr) {
                prepare(repository.name);
            }
            found_.add(repository.found);
            note_python(repository);
        }
    }
    for (auto& archive : found_.archives) {
        archive.is_read = has(disk_.downloads_read(), archive.sha256);
    }
    return found_;
}

}  // namespace tensorup::bazel
