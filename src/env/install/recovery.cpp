// Each trial mixes two states of the environment: the one that failed, and the one with the proven versions. The
// suspects stand with their dependencies first, and a trial takes the newer versions of the first few. A mix that
// breaks a declared requirement is never tried, since its failure would prove nothing. A package is named only when the
// mix without it was seen to pass, and the mix with it to fail.

#include "env/install/recovery.h"
#include "messages/os.h"
#include "messages/recovery.h"

namespace tensorup {
namespace {

class Bisection {
  public:
    Bisection(const Plan& plan, PackageSet newer, PackageSet proven, const std::function<Verification()>& verify,
              PackageInstaller& installer, Progress& progress)
        : plan_(plan),
          newer_(std::move(newer)),
          proven_(std::move(proven)),
          verify_(verify),
          installer_(installer),
          progress_(progress) {
        for (const auto& [name, package] : newer_) {
            if (proven_.contains(name) && proven_.at(name).version != package.version) {
                suspects_.push_back(name);
            }
        }
        suspects_ = dependencies_first(suspects_, newer_);
    }

    const Strings& suspects() const { return suspects_; }

    /// Gives the newer versions to these suspects, and the proven ones to the others.
    Result<> install(const Strings& newer) {
        const auto wanted = mix(newer);
        const auto now = installer_.packages(plan_);
        std::vector<InstalledPackage> packages;
        for (const auto& name : suspects_) {
            const auto& package = wanted.at(name);
            // conda's solver is free to move whatever it is not told to keep.
            if (package.from_conda || !now.contains(name) || now.at(name).version != package.version) {
                packages.push_back(package);
            }
        }
        return installer_.restore(plan_, packages, Reinstall::no);
    }

    /// `passed` is the verification of the proven versions.
    Result<Recovered> run(Verification passed, const Verification& failed) {
        Recovered recovered{std::move(passed)};
        Strings kept;
        for (auto pending = suspects_; !pending.empty();) {
            const auto round = halve(kept, pending, recovered.verification);
            if (!round) {
                // A version that was installed is no longer to be had, or conda cannot solve the mix.
                if (was_interrupted()) {
                    return fail(round.error());
                }
                blame(pending, failed, recovered);
                break;
            }
            const auto& [good, bad, failure] = *round;
            append(kept, Strings(pending.begin(), pending.begin() + good));
            if (failure) {
                blame(Strings(pending.begin() + good, pending.begin() + bad), *failure, recovered);
            }
            pending = without_dependents(kept, Strings(pending.begin() + bad, pending.end()));
        }
        TRY(install(kept));
        return recovered;
    }

  private:
    /// With the first `good` of the pending suspects it passes, and with the first `bad` it fails.
    struct Round {
        long good = 0;
        long bad = 0;
        /// Nothing when it passes with them all.
        std::optional<Verification> failure;
    };

    PackageSet mix(const Strings& newer) const {
        auto packages = proven_;
        for (const auto& name : newer) {
            packages[name] = newer_.at(name);
        }
        return packages;
    }

    /// What the mix breaks that neither of the two states did.
    std::vector<UnmetNeed> unmet_in(const Strings& newer) const {
        auto unmet = newly_unmet_needs(mix(newer), proven_);
        const auto anyway = unmet_needs(newer_);
        std::erase_if(unmet, [&](const UnmetNeed& one) {
            // A package of the user's that needs a newer version is repaired afterwards, and TensorFlow does not use
            // it.
            const bool is_users = !has(suspects_, one.package) && !has(newer, one.need.name);
            return is_users || std::any_of(anyway.begin(), anyway.end(), [&](const UnmetNeed& other) {
                       return other.package == one.package && other.need.name == one.need.name;
                   });
        });
        return unmet;
    }

    static Strings with_first(Strings kept, const Strings& pending, long count) {
        kept.insert(kept.end(), pending.begin(), pending.begin() + count);
        return kept;
    }

    /// A suspect whose newer version needs one that was held back stays back too.
    Strings without_dependents(const Strings& kept, Strings pending) const {
        while (true) {
            const auto unmet = unmet_in(with_first(kept, pending, std::ssize(pending)));
            const auto is_unmet = [&](const std::string& name) {
                return std::any_of(unmet.begin(), unmet.end(), [&](const UnmetNeed& one) {
                    return one.package == name || (one.need.name == name && !has(pending, one.package));
                });
            };
            Strings rest;
            std::remove_copy_if(pending.begin(), pending.end(), std::back_inserter(rest), is_unmet);
            if (rest.size() == pending.size()) {
                return rest;
            }
            pending = rest;
        }
    }

    /// The first trial has them all, so that a failure which does not come again blames nobody.
    Result<Round> halve(const Strings& kept, const Strings& pending, Verification& passed) {
        std::vector<long> cuts = {0};
        for (long count = 1; count <= std::ssize(pending); ++count) {
            if (count == std::ssize(pending) || unmet_in(with_first(kept, pending, count)).empty()) {
                cuts.push_back(count);
            }
        }
        size_t good = 0;
        size_t bad = cuts.size() - 1;
        std::optional<Verification> failure;
        for (auto next = bad; next > good; next = (good + bad) / 2) {
            progress_.stage(msg::recovery::trying({.all = pending.size(), .count = cuts[next]}));
            TRY(install(with_first(kept, pending, cuts[next])));
            auto verification = verify_();
            if (was_interrupted()) {
                return fail(Cause::interrupted, msg::os::interrupted());
            }
            if (has_error(verification.findings)) {
                bad = next;
                failure = std::move(verification);
            } else {
                good = next;
                passed = std::move(verification);
            }
        }
        return Round{cuts[good], cuts[bad], failure};
    }

    void blame(const Strings& names, const Verification& failure, Recovered& recovered) const {
        Strings newer;
        Strings proven;
        for (const auto& name : names) {
            const auto& package = newer_.at(name);
            newer.push_back(package.name + " " + package.version);
            proven.push_back(package.name + " " + proven_.at(name).version);
            if (is_newer(package.version, proven_.at(name).version)) {
                recovered.breaks.push_back(
                    {package.name + "<" + package.version, "verification failed with " + newer.back()});
            }
        }
        const auto summary =
            names.size() == 1
                ? msg::recovery::culprit({.newer = newer[0], .proven = proven[0], .tensorflow = *plan_.tensorflow})
                : msg::recovery::culprits(
                      {.newer = join(newer, ", "), .proven = join(proven, ", "), .tensorflow = *plan_.tensorflow});
        auto finding = warning(Cause::package_conflict, summary);
        const auto& symptom = failure.findings.front();
        finding.evidence = {symptom.evidence.empty() ? Evidence{symptom.summary} : symptom.evidence.back()};
        recovered.findings.push_back(finding);
    }

    const Plan& plan_;
    PackageSet newer_;
    PackageSet proven_;
    const std::function<Verification()>& verify_;
    PackageInstaller& installer_;
    Progress& progress_;
    Strings suspects_;
};

}  // namespace

Strings newer_than_proven(const PackageSet& packages, const PackageVersions& proven) {
    Strings names;
    for (const auto& [name, package] : packages) {
        // TensorFlow does not import pip.
        const auto found = proven.find(package.name);
        if (found != proven.end() && is_newer(package.version, found->second) && !package.from_location &&
            name != "pip") {
            names.push_back(name);
        }
    }
    return names;
}

Strings older_than_proven(const PackageSet& packages, const PackageVersions& proven, const Request& request) {
    Strings names;
    for (const auto& [name, package] : packages) {
        const auto names_it = [&, &own = name](const auto& requirement) { return requirement.name == own; };
        const auto& project = request.project;
        const bool is_left_over = request.existing && request.existing->packages.contains(name) &&
                                  request.existing->packages.at(name) == package.version;
        if (is_left_over && proven.contains(package.name) && is_newer(proven.at(package.name), package.version) &&
            !package.from_location && name != "pip" &&
            std::none_of(project.requirements.begin(), project.requirements.end(), names_it) &&
            std::none_of(project.constraints.begin(), project.constraints.end(), names_it) &&
            std::none_of(project.conda.begin(), project.conda.end(), names_it)) {
            names.push_back(name);
        }
    }
    return names;
}

bool may_be_package_fault(const Verification& verification) {
    const std::vector elsewhere = {Cause::interrupted,    Cause::disk_full,       Cause::shadowed_import,
                                   Cause::driver_missing, Cause::driver_mismatch, Cause::gpu_memory,
                                   Cause::no_gpu_build};
    return has_error(verification.findings) && !has(elsewhere, verification.findings.front().cause);
}

std::optional<Recovered> recover(const Plan& plan, const PackageVersions& proven, const Strings& suspects,
                                 const Verification& failed, const std::function<Verification()>& verify,
                                 PackageInstaller& installer, Progress& progress) {
    const auto newer = installer.packages(plan);
    // The ceilings bring the newer suspects down. Any other is older than proven, and has to be upgraded.
    Packages wanted{.ceilings = proven, .upgrade = suspects != newer_than_proven(newer, proven)};
    for (const auto& name : suspects) {
        (newer.at(name).from_conda ? wanted.conda : wanted.pip).push_back(newer.at(name).name);
    }
    progress.stage(msg::recovery::going_back({.packages = join(suspects, ", ")}));
    // A ceiling that gives way here changes nothing, and so needs no warning.
    const auto warnings = installer.warnings;
    const auto changed = installer.change(plan, wanted);
    installer.warnings = warnings;

    Bisection bisection(plan, newer, installer.packages(plan), verify, installer, progress);
    if (changed && !bisection.suspects().empty()) {
        if (auto passed = verify(); !has_error(passed.findings)) {
            if (auto recovered = bisection.run(std::move(passed), failed)) {
                return std::move(*recovered);
            }
        }
    }
    std::ignore = bisection.install(bisection.suspects());
    return std::nullopt;
}

}  // namespace tensorup
