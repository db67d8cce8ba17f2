#include "catalog/companions.h"

#include "catalog/entry.h"

namespace tensorup {

Range Companion::versions_for(const Version& tensorflow) const {
    if (none && none->contains(tensorflow)) {
        return Range("<0");
    }
    if (same && tensorflow >= *same) {
        return Range::starting_with(tensorflow.series());
    }
    const auto found = fits.find(tensorflow.series());
    return found != fits.end() ? found->second : always;
}

Companion read_companion(const Entry& entry) {
    entry.allow_only("name fits same always none windows also source");
    Companion companion{.name = entry.text("name"),
                        .same = entry.optional_version("same"),
                        .always = entry.optional_range("always").value_or(Range()),
                        .none = entry.optional_range("none"),
                        .windows = entry.optional_range("windows").value_or(Range()),
                        .also = entry.texts("also")};
    for (const auto& word : split(entry.text_or_empty("fits"), " \r\n")) {
        const auto series = Version::parse(word.substr(0, word.find(':')));
        const auto versions = Range::parse(word.substr(word.find(':') + 1));
        if (series && versions) {
            companion.fits[*series] = *versions;
        } else {
            entry.reject("fits");
        }
    }
    return companion;
}

}  // namespace tensorup
