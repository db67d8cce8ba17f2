#include "plan/project_plan.h"

#include "messages/era.h"

namespace tensorup {

Request first_request(const Eras& eras, const ProjectKnowledge& known) {
    constexpr size_t most_names = 3;
    const auto& era = eras.ranked().front();
    auto request = eras.request_for(era);
    NameSet told;
    for (const auto& use : eras.votes().missing_in(era.api)) {
        if (told.size() < most_names && told.insert(use.name).second) {
            request.project.notes.push_back(
                warning(Cause::api_version, msg::era::lacks({.name = use.shown(),
                                                             .releases = use.releases_words(known.names),
                                                             .where = origin_words(use.origin())})));
        }
    }
    return request;
}

void add_later_eras(const Eras& eras, Plan& plan) {
    constexpr size_t most_eras = 3;
    Strings later;
    for (const auto& era : eras.ranked()) {
        if (era.series != eras.ranked()[0].series && era.fits_as_well_as(eras.ranked()[0]) &&
            later.size() < most_eras) {
            later.push_back(era.series.text());
        }
    }
    if (!later.empty() && plan.route != Route::none) {
        plan.reasons.push_back(msg::era::later({.series = join(later, ", ")}));
    }
}

Strings requirements_beside(const Version& tensorflow, const std::vector<Requirement>& named, const Catalog& catalog,
                            const ProjectKnowledge& known) {
    Strings texts;
    for (auto requirement : named) {
        if (const auto meant = known.other_spellings.find(requirement.name); meant != known.other_spellings.end()) {
            requirement.name = meant->second;
        }
        for (const auto& companion : catalog.companions) {
            if (companion.name == requirement.name && requirement.specifier.empty()) {
                const auto fitting = companion.versions_for(tensorflow);
                requirement.specifier = fitting.lowest() ? fitting.text() : "";
                append(texts, companion.also);
            }
        }
        texts.push_back(requirement.text());
    }
    return texts;
}

}  // namespace tensorup
