#pragma once

#include "catalog/catalog.h"
#include "plan/name_votes.h"
#include "plan/project_date.h"
#include "plan/request.h"

namespace tensorup {

/// A series of TensorFlow with a Keras, as a home for a project.
struct Era {
    Version series;
    Period period;
    /// Before TensorFlow chose its own Keras, the versions of that to take one from.
    std::optional<Range> keras;
    bool legacy_keras = false;
    ApiVersion api;

    /// What speaks against it in the project's code and pins, where 1 is about "nothing would run".
    double misfit = 0;
    /// The same for its distance from the project's time.
    double distance = 0;
    bool uses_gpu = false;

    bool fits_as_well_as(const Era& other) const { return misfit <= other.misfit + 0.05; }
};

/// Ranks the eras for a project, and makes a request of each. Pure. It keeps references to its arguments.
class Eras {
  public:
    Eras(const Request& request, const std::optional<Date>& as_of, const Codebase& codebase, const Machine& machine,
         const Catalog& catalog, const ProjectKnowledge& known);

    /// The best first, at most one for each series, and never none. Those that the planner refuses are left out,
    /// unless that is all of them.
    const std::vector<Era>& ranked() const { return ranked_; }

    /// The error if the environment that is there rules out the era that the project needs.
    const std::optional<Finding>& wrong_environment() const { return wrong_environment_; }

    /// `tensorflow` narrows the patches to choose from.
    Request request_for(const Era& era, const Range& tensorflow = {}) const;

    /// Those that the era's TensorFlow runs on and that suit the project, oldest first.
    Versions pythons_of(const Era& era) const;

    const ProjectNeeds& needs() const { return needs_; }
    const NameVotes& votes() const { return *votes_; }
    Date project_day() const { return date_.day; }

  private:
    // eras.cpp
    std::vector<Era> all_eras() const;
    void add_eras_of(const Version& series, std::vector<Era>& eras) const;
    bool goes_with(const Version& series, const Range& keras) const;
    void weigh(Era& era) const;
    bool is_held_to(const Version& series) const;
    double companion_misfit(const Version& series) const;
    double python_misfit(const Version& series) const;
    bool try_with_planner(Era& era) const;
    void rank(std::vector<Era> eras);

    // era_request.cpp
    Versions wheel_pythons(const Version& series) const;
    std::optional<Date> day_for(const Era& era) const;
    Range patches_of(const Era& era, const Range& tensorflow) const;
    void settle_keras(const Era& era, Request& request) const;
    void settle_companions(const Era& era, Request& request) const;
    void settle_dates(const Era& era, Request& request) const;
    void explain(const Era& era, Request& request) const;

    Request request_;
    std::optional<Date> as_of_;
    const Codebase& codebase_;
    const Machine& machine_;
    const Catalog& catalog_;
    const ProjectKnowledge& known_;
    Os os_;
    ProjectNeeds needs_;
    ProjectDate date_;
    std::optional<Requirement> tensorflow_pin_;
    std::optional<Requirement> keras_pin_;
    std::optional<NameVotes> votes_;
    std::vector<Era> ranked_;
    /// The one that the dates and pins alone would lead to.
    std::optional<Era> by_date_;
    std::optional<Finding> wrong_environment_;
};

}  // namespace tensorup
