#include <nlohmann/json.hpp>

#include "base/version.h"
#include "project/code.h"

namespace tensorup {
namespace {

using NotebookJson = nlohmann::json;

const NotebookJson& member(const NotebookJson& object, const char* key) {
    static const NotebookJson none;
    return object.is_object() && object.contains(key) ? object[key] : none;
}

/// A notebook holds text as one string, or as a list of lines.
std::string text_in(const NotebookJson& value) {
    std::string text;
    for (const auto& part : value) {
        text += part.is_string() ? part.get_ref<const std::string&>() : "";
    }
    return text;
}

/// Most cell magics take another language.
bool holds_python(std::string_view source) {
    return !source.starts_with("%%") || starts_with_any(source, {"%%time", "%%capture", "%%prun"});
}

/// The saved answer to a cell that asks for the version of just one of TensorFlow and Keras.
std::optional<std::string> printed_version(const NotebookJson& cell, const std::string& source) {
    const bool of_keras = contains(source, "keras.__version__");
    const bool of_tensorflow = contains(source, "tf.__version__") || contains(source, "tensorflow.__version__");
    if (of_keras == of_tensorflow || source.find("__version__") != source.rfind("__version__")) {
        return std::nullopt;
    }
    for (const auto& output : member(cell, "outputs")) {
        const auto text = text_in(member(output, "text")) + text_in(member(member(output, "data"), "text/plain"));
        const auto words = split(text.substr(0, 200), " '\r\n");
        if (member(output, "name") != "stderr" && !words.empty() && contains(words.back(), ".") &&
            Version::parse(words.back())) {
            return (of_keras ? "keras " : "tensorflow ") + words.back();
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Code> read_notebook(std::string_view json) {
    constexpr int deepest = 50;
    // Pictures are most of a notebook.
    const auto keep = [](int depth, NotebookJson::parse_event_t event, const NotebookJson& value) {
        const bool is_picture =
            event == NotebookJson::parse_event_t::key && value.get_ref<const std::string&>().starts_with("image/");
        return depth < deepest && !is_picture;
    };
    const auto notebook = NotebookJson::parse(json, keep, false);
    // Format 3 has its cells in a worksheet.
    const auto& sheets = member(notebook, "worksheets");
    const auto& cells = member(sheets.is_array() && !sheets.empty() ? sheets[0] : notebook, "cells");
    if (!cells.is_array()) {
        return std::nullopt;
    }
    const auto& language = member(member(notebook, "metadata"), "language_info");
    if (const auto name = text_in(member(language, "name")); !name.empty() && name != "python") {
        return Code();
    }
    std::vector<NumberedText> sources;
    std::vector<NumberedText> versions;
    int number = 0;
    for (const auto& cell : cells) {
        ++number;
        auto source = text_in(member(cell, "source")) + text_in(member(cell, "input"));
        if (member(cell, "cell_type") != "code" || !holds_python(source)) {
            continue;
        }
        if (const auto version = printed_version(cell, source)) {
            versions.push_back({*version, number});
        }
        sources.push_back({std::move(source), number});
    }
    auto code = read_cells(sources);
    code.versions = versions;
    if (const auto python = text_in(member(language, "version")); Version::parse(python)) {
        code.versions.push_back({"python " + python});
    }
    return code;
}

}  // namespace tensorup
