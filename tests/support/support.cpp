#include "support/support.h"

#include "catalog/messages.h"

namespace tensorup {

const Catalog& shipped_catalog() {
    static const Catalog catalog =
        Catalog::load(embedded_files())
            .map_error([](const Finding& problem) -> Finding { throw std::runtime_error(words(problem.summary)); })
            .value();
    return catalog;
}

const ProjectKnowledge& shipped_knowledge() {
    static const ProjectKnowledge known = ProjectKnowledge::load(embedded_files()).value();
    return known;
}

std::string words(const Text& text) {
    static const Messages messages = Messages::load(embedded_files()).value();
    return messages.render(text);
}

Strings causes(const Findings& findings, Severity severity) {
    Strings found;
    for (const auto& finding : findings) {
        if (finding.severity == severity) {
            found.push_back(cause_name(finding.cause));
        }
    }
    return found;
}

fs::path FolderTest::write(const std::string& name, std::string_view content) const {
    auto file = folder() / to_path(name);
    EXPECT_TRUE(write_file(file, content));
    return file;
}

}  // namespace tensorup
