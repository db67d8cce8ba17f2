#include "plan/project_python.h"

namespace tensorup {
namespace {

struct PythonVote {
    size_t files = 0;
    Origin first;
};

/// For each bound, such as "<3", the files that need it.
std::map<std::string, PythonVote> python_votes(const Codebase& codebase, const ProjectKnowledge& known) {
    std::map<std::string, PythonVote> votes;
    for (const auto& file : codebase.files) {
        if (file.role != SourceFile::Role::main) {
            continue;
        }
        std::map<std::string, int> bounds;
        for (const auto& [bound, line] : file.code.pythons) {
            bounds.try_emplace(bound, line);
        }
        for (const auto& use : file.code.uses) {
            const bool counts = use.need != Use::Need::optional && known.is_standard(use.top_module());
            for (const auto& need : counts ? known.needs_of(use.name) : Strings()) {
                bounds.try_emplace(need.substr(need.find_first_of("<>")), use.line);
            }
        }
        for (const auto& [bound, line] : bounds) {
            ++votes.try_emplace(bound, PythonVote{0, file.at(line)}).first->second.files;
        }
    }
    return votes;
}

}  // namespace

void choose_python_of_code(const Codebase& codebase, const ProjectKnowledge& known, ProjectNeeds& needs) {
    // Python 2 is slow to install for, so a few files that nobody ported do not bring it.
    constexpr size_t files_per_python_2_file = 5;
    const auto votes = python_votes(codebase, known);
    const auto main_files = static_cast<size_t>(std::count_if(
        codebase.files.begin(), codebase.files.end(), [](const auto& f) { return f.role == SourceFile::Role::main; }));
    std::vector<std::pair<std::string, PythonVote>> ranked(votes.rbegin(), votes.rend());
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& a, const auto& b) { return a.second.files > b.second.files; });
    for (const auto& [bound, vote] : ranked) {
        const auto range = Range::parse(bound).value_or(Range());
        const bool is_outvoted = bound == "<3" && vote.files * files_per_python_2_file < main_files;
        if (!is_outvoted && needs.python.overlaps(range)) {
            needs.python = (needs.python & range).tightened();
            if (bound != ">=3" && contains(needs.python.text(), bound)) {
                needs.python_origin = vote.first;
            }
        }
    }
}

}  // namespace tensorup
