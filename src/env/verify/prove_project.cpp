#include "env/verify/prove_project.h"

#include <nlohmann/json.hpp>

#include "env/failure.h"
#include "env/scripts.h"
#include "messages/proof.h"

namespace tensorup {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_crashes = 5;
constexpr size_t most_findings = 10;

/// One module or name, and all the places that use it.
struct Wanted {
    Use::Kind kind = Use::Kind::module;
    std::string name;
    std::vector<std::pair<size_t, const Use*>> places;
    /// What Python said, or the words for what the index says.
    std::optional<std::string> failure;
    std::optional<Text> lacking;

    bool failed() const { return failure || lacking; }
};

class ProjectProver {
  public:
    ProjectProver(const Codebase& codebase, const ProofOptions& options, const ProjectKnowledge& known,
                  const Catalog& catalog, Scripts scripts)
        : codebase_(codebase), options_(options), known_(known), catalog_(catalog), scripts_(std::move(scripts)) {}

    ProjectVerdict run(Progress& progress) {
        list_wanted();
        if (!wanted_.empty()) {
            progress.stage(msg::proof::stage());
            if (const auto tried = try_all(); !tried) {
                return {.findings = {tried.error()}};
            }
        }
        add_known_missing();
        if (!options_.check.empty()) {
            progress.stage(msg::proof::checking({.command = options_.check}));
            run_check(progress);
        }
        report();
        return std::move(verdict_);
    }

  private:
    void list_wanted() {
        std::map<std::pair<Use::Kind, std::string>, Wanted> all;
        for (const auto& module : options_.more_modules) {
            all[{Use::Kind::module, module}] = {Use::Kind::module, module};
        }
        for (size_t i = 0; i < codebase_.files.size(); ++i) {
            for (const auto& use : codebase_.files[i].code.uses) {
                if (codebase_.files[i].role == SourceFile::Role::main && use.need != Use::Need::optional &&
                    use.kind <= Use::Kind::attribute && !known_.is_standard(use.top_module())) {
                    auto& one = all.try_emplace({use.kind, use.name}, Wanted{use.kind, use.name}).first->second;
                    one.places.emplace_back(i, &use);
                }
            }
        }
        for (auto& [key, one] : all) {
            wanted_.push_back(std::move(one));
        }
    }

    /// After a crash or a hang, it goes on with the next.
    Result<> try_all() {
        auto list = nlohmann::json::array();
        for (const auto& one : wanted_) {
            constexpr std::array kinds = {"module", "imported", "attribute"};
            list.push_back({kinds.at(static_cast<size_t>(one.kind)), one.name});
        }
        TRY(write_file(to_path(scripts_.path_of("list")),
                       list.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)));
        const Variables quiet = {{"MPLBACKEND", "Agg"}, {"CUDA_VISIBLE_DEVICES", "-1"}, {"PYTHONPATH", std::nullopt}};
        for (size_t next = 0, crashes = 0; next < wanted_.size(); ++next) {
            const auto outcome = scripts_.run({"prove_project.py", "list", "events", std::to_string(next)}, quiet,
                                              options_.time_limit.value_or(300s));
            scripts_.take_events("events", [&](const nlohmann::json& event) {
                next = event.value("trying", next);
                if (event.value("failed", wanted_.size()) < wanted_.size()) {
                    wanted_[event.at("failed")].failure = event.at("output");
                }
            });
            if (next < wanted_.size()) {
                const auto task = msg::proof::importing({.name = wanted_[next].name});
                const auto finding = explain_failure(outcome, task, During::import, catalog_);
                if (outcome.ending == Ending::interrupted || ++crashes > most_crashes) {
                    return fail(finding);
                }
                wanted_[next].lacking = finding.summary;
            }
        }
        return {};
    }

    void add_known_missing() {
        std::map<std::string, size_t> positions;
        for (const auto& missing : options_.known_missing) {
            if (missing.use->kind != Use::Kind::guess) {
                continue;
            }
            const auto [found, is_new] = positions.try_emplace(missing.name, wanted_.size());
            if (is_new) {
                wanted_.push_back({.kind = Use::Kind::guess,
                                   .name = missing.shown(),
                                   .lacking = msg::proof::only_in({.releases = missing.releases_words(known_.names)})});
            }
            wanted_[found->second].places.emplace_back(missing.file - codebase_.files.data(), missing.use);
        }
    }

    void run_check(Progress& progress) {
        const auto outcome = scripts_.run({scripts_.path_of("run_check.py"), options_.check}, {},
                                          options_.time_limit.value_or(24h), absolute_path("."));
        for (const auto& line : split_lines(outcome.out + outcome.err)) {
            progress.output(line);
        }
        verdict_.proof.check = options_.check;
        verdict_.proof.check_passed = outcome.ok();
        if (!outcome.ok()) {
            const auto task = msg::proof::running({.command = options_.check});
            verdict_.findings.push_back(explain_failure(outcome, task, During::import, catalog_));
            verdict_.faults.push_back({"", outcome.out + "\n" + outcome.err, verdict_.findings.back().cause});
        }
    }

    /// A file fails with each that it always imports. What fails only in a function is held against that file alone.
    bool stops_most_code() const {
        const auto& files = codebase_.files;
        std::vector<std::vector<size_t>> importers(files.size());
        for (size_t i = 0; i < files.size(); ++i) {
            for (const auto other : files[i].imports) {
                importers[other].push_back(i);
            }
        }
        std::set<size_t> judged;
        std::set<size_t> failing;
        std::set<size_t> unloadable;
        std::vector<size_t> waiting;
        for (const auto& one : wanted_) {
            for (const auto& [file, use] : one.places) {
                judged.insert(file);
                if (one.failed() && use->need == Use::Need::always) {
                    waiting.push_back(file);
                } else if (one.failed() && (use->top_module() == "tensorflow" || use->top_module() == "keras")) {
                    failing.insert(file);
                }
            }
        }
        while (!waiting.empty()) {
            const auto file = waiting.back();
            waiting.pop_back();
            if (files[file].role == SourceFile::Role::main && unloadable.insert(file).second) {
                judged.insert(file);
                failing.insert(file);
                append(waiting, importers[file]);
            }
        }
        return !failing.empty() && failing.size() * 2 >= judged.size();
    }

    Finding finding_of(const Wanted& one) const {
        const auto lines = split(one.failure.value_or(""), "\r\n");
        const auto top = one.name.substr(0, one.name.find('.'));
        const auto missing = read_python_failure(one.failure.value_or("")).missing_module;
        const bool is_absent = missing == top;
        const Text where = one.places.empty()
                               ? Text(top)
                               : origin_words(codebase_.files[one.places[0].first].at(one.places[0].second->line));
        if (is_absent && known_.package_of(one.name).empty()) {
            return warning(Cause::wrong_environment, msg::proof::unknown_module({.module = top, .where = where}))
                .with_fix(msg::proof::unknown_module_fix());
        }
        if (is_absent) {
            return warning(
                Cause::wrong_environment,
                msg::proof::not_installed({.module = top, .package = known_.package_of(one.name), .where = where}));
        }
        const auto is_api = one.kind == Use::Kind::guess || top == "tensorflow" || top == "keras";
        const auto why = one.lacking.value_or(Text(lines.empty() ? "" : lines.back().substr(0, 300)));
        return warning(is_api ? Cause::api_version : Cause::package_conflict,
                       msg::proof::fails({.name = one.name, .where = where, .why = why}));
    }

    /// The names below a module that failed only repeat that.
    static bool is_below(const NameSet& failed, std::string_view name) {
        for (; !failed.contains(name); name = name.substr(0, name.rfind('.'))) {
            if (!contains(name, ".")) {
                return false;
            }
        }
        return true;
    }

    void report() {
        const bool is_error = !verdict_.proof.check_passed && stops_most_code();
        NameSet failed;
        size_t told = 0;
        for (const auto& one : wanted_) {
            auto& count = one.kind == Use::Kind::module ? verdict_.proof.modules : verdict_.proof.names;
            ++count.all;
            count.passed += one.failed() ? 0 : 1;
            if (!one.failed() || is_below(failed, one.name)) {
                continue;
            }
            const auto missing = read_python_failure(one.failure.value_or("")).missing_module;
            failed.insert(!missing.empty() && one.name.starts_with(missing + ".") ? missing : one.name);
            if (++told <= most_findings) {
                verdict_.findings.push_back(
                    finding_of(one).as(is_error || one.places.empty() ? Severity::error : Severity::warning));
            }
            if (!verdict_.proof.check_passed) {
                verdict_.faults.push_back({one.name, one.failure.value_or("")});
            }
        }
        if (told > most_findings) {
            verdict_.findings.push_back(warning(Cause::untested, msg::proof::more({.count = told - most_findings})));
        }
    }

    const Codebase& codebase_;
    const ProofOptions& options_;
    const ProjectKnowledge& known_;
    const Catalog& catalog_;
    Scripts scripts_;
    /// Modules come before their names.
    std::vector<Wanted> wanted_;
    ProjectVerdict verdict_;
};

}  // namespace

ProjectVerdict prove_project(const Codebase& codebase, const Environment& environment, const ProofOptions& options,
                             const ProjectKnowledge& known, const Catalog& catalog, Progress& progress) {
    auto scripts = Scripts::in(environment, catalog);
    if (!scripts) {
        return {.findings = {scripts.error()}};
    }
    return ProjectProver(codebase, options, known, catalog, std::move(*scripts)).run(progress);
}

}  // namespace tensorup
