#pragma once

#include "plan/eras.h"
#include "plan/plan.h"
#include "plan/refusal.h"

namespace tensorup {

/// Something that went wrong in an environment which was installed.
struct ProjectFault {
    /// The module or name that was asked for; empty for the user's command, or for TensorFlow's own verification.
    std::string name;
    std::string output;
    /// As the log rules read it.
    Cause cause = Cause::unknown;
    bool is_of_tensorflow = false;
};

/// Holds what to try for a project, and changes one thing at a time when that fails. Pure. Each change gives
/// something up for good, so the search ends.
class ProjectSearch {
  public:
    ProjectSearch(const Eras& eras, const Codebase& codebase, const ProjectKnowledge& known)
        : eras_(&eras), codebase_(&codebase), known_(&known) {}

    Request request() const;
    const Era& era() const { return eras_->ranked()[era_]; }

    /// A package that the user names is to be this version, unless no era takes it.
    void prefer(const std::string& package, const std::string& version) { preferred_[package] = version; }

    /// These give the words for what is tried next, and nothing when there is nothing left. `plan` is the one that
    /// failed.
    std::optional<Text> after_refusal(const Refusal& refusal, const Plan& plan);
    std::optional<Text> after_fault(const ProjectFault& fault);

    /// After all the faults of one try. Until then, a package that several of them blame is moved only once.
    void end_round() { shifted_now_.clear(); }

  private:
    enum class Loosened { version, package };

    // project_search.cpp
    void apply_changes(Request& request) const;
    std::optional<Text> follow_tensorflow(const Range& asked, const Plan& plan);
    std::optional<Text> move_date_on(const std::string& package, const Plan& plan);
    std::optional<Text> change_python(const std::string& package, const Plan& plan);
    std::optional<Text> change_era(const std::function<bool(const Era&)>& suits);

    std::optional<Text> loosen(const std::string& package, Loosened how);
    std::optional<Text> give_up_preferred(const std::string& package);

    // steering.cpp
    std::optional<Text> add_package_of(const std::string& module);
    std::optional<Text> go_headless();
    std::optional<Text> seek_name(const std::string& name);
    std::optional<Text> shift_date(const std::string& package);

    const Eras* eras_;
    const Codebase* codebase_;
    const ProjectKnowledge* known_;

    size_t era_ = 0;
    std::set<size_t> eras_left_;
    Range tensorflow_;
    Versions refused_pythons_;
    /// The era in which the search for a Python began.
    std::optional<size_t> era_before_pythons_;
    NameTable preferred_;
    /// How often each package's date was moved on, and the months by which it is moved after a fault.
    std::map<std::string, size_t> date_steps_;
    std::map<std::string, std::vector<int>> shifts_;
    std::map<std::string, Loosened> loosened_;
    NameSet wheels_only_;
    NameSet added_;
    NameSet shifted_now_;
    bool is_headless_ = false;
    bool goes_by_dates_ = true;
    bool goes_by_known_dates_ = true;
    Findings notes_;
};

}  // namespace tensorup
