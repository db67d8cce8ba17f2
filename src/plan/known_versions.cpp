#include "plan/known_versions.h"

#include "python/package_set.h"

namespace tensorup {
namespace {

/// A newer Python's set comes before an older one's: it holds the newer versions, and an installer goes below them.
auto distance_to(const ProvenSet& set, const InstallKind& kind) {
    const auto rank = [](const Version& python) { return python.number(0) * 100 + python.number(1); };
    const auto gap = rank(set.python) - rank(kind.python);
    return std::tuple(set.os != kind.os, gap < 0, std::abs(gap));
}

bool is_name_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_' || c == '.';
}

/// uv writes "numpy>=1.26,<=2.5", pip "numpy<=2.5,>=1.26" and micromamba "numpy <=2.5".
bool quotes_ceiling(std::string_view text, const std::string& name, const std::string& version) {
    for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
        auto rest = text.substr(at + name.size());
        if ((at > 0 && is_name_character(text[at - 1])) || rest.empty() || is_name_character(rest[0])) {
            continue;
        }
        rest.remove_prefix(rest.starts_with(" <") ? 1 : 0);
        if (contains(rest.substr(0, rest.find_first_of(" \r\n")), "<=" + version)) {
            return true;
        }
    }
    return false;
}

}  // namespace

ProvenVersions proven_versions(const InstallKind& kind, const Catalog& catalog) {
    Version series("0");
    for (const auto& set : catalog.proven) {
        if (set.conda == kind.conda && set.tensorflow.series() <= kind.tensorflow.series()) {
            series = std::max(series, set.tensorflow.series());
        }
    }
    std::vector<const ProvenSet*> sets;
    for (const auto& set : catalog.proven) {
        if (set.conda == kind.conda && set.tensorflow.starts_with(series)) {
            sets.push_back(&set);
        }
    }
    std::stable_sort(sets.begin(), sets.end(),
                     [&](const auto* a, const auto* b) { return distance_to(*a, kind) < distance_to(*b, kind); });
    ProvenVersions proven{sets.empty() ? nullptr : sets.front()};
    for (const auto* set : sets) {
        for (const auto& pin : split(set->versions, " \r\n")) {
            const auto sign = pin.find("==");
            proven.versions.try_emplace(pin.substr(0, sign), pin.substr(sign + 2));
        }
    }
    return proven;
}

std::vector<KnownBreak> known_conflicts(const Version& tensorflow, const Catalog& catalog) {
    std::vector<KnownBreak> breaks;
    for (const auto& conflict : catalog.doctor.conflicts) {
        const auto beside = parse_requirement(conflict.beside);
        if (beside && beside->name == "tensorflow" && conflict.file.empty() &&
            beside->range.contains(tensorflow.first(3))) {
            breaks.push_back({conflict.cure, conflict.why});
        }
    }
    return breaks;
}

PackageVersions raised_to(PackageVersions ceilings, const PackageVersions& installed) {
    for (auto& [name, ceiling] : ceilings) {
        const auto found = installed.find(normalize_name(name));
        if (found != installed.end() && is_newer(found->second, ceiling)) {
            ceiling = found->second;
        }
    }
    return ceilings;
}

Strings ceiling_lines(const PackageVersions& ceilings) {
    Strings lines;
    for (const auto& [name, version] : ceilings) {
        lines.push_back(std::string(name).append("<=").append(version));
    }
    return lines;
}

std::string_view resolver_complaint(std::string_view output) {
    auto start = output.size();
    for (const char* sign : {"No solution found", "The conflict is caused by",
                             "Could not find a version that satisfies", "Could not solve for environment specs"}) {
        start = std::min(start, output.find(sign));
    }
    return output.substr(start);
}

Strings ceilings_in(std::string_view complaint, const PackageVersions& ceilings) {
    Strings names;
    for (const auto& [name, version] : ceilings) {
        if (quotes_ceiling(complaint, name, version)) {
            names.push_back(name);
        }
    }
    return names;
}

}  // namespace tensorup
