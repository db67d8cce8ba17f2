#include "diagnose/checks.h"
#include "messages/doctor.h"
#include "messages/verify.h"

namespace tensorup {
namespace {

/// Which other modules a release imports, and how it fares with the wrong one, only running it shows. Nor does a whole
/// copy of a package do harm.
bool stops_import(const Shadow& shadow, const Catalog& catalog) {
    if (shadow.module == "tensorflow" || shadow.module == "numpy") {
        return !shadow.is_whole_copy;
    }
    return has(catalog.doctor.needed_to_import, std::pair(std::string(standard_library), shadow.module));
}

Finding shadow_finding(const Shadow& shadow) {
    const Text path = to_utf8(shadow.path);
    const auto rename = msg::doctor::rename_file();
    switch (shadow.origin) {
        case Shadow::Origin::current_folder:
            return error(Cause::shadowed_import, msg::doctor::shadowed({.module = shadow.module, .path = path}))
                .with_fix(shadow.is_folder ? msg::doctor::leave_folder() : rename);
        case Shadow::Origin::pythonpath:
            return error(Cause::shadowed_import, msg::doctor::shadowed_on_path({.module = shadow.module, .path = path}))
                .with_fix(shadow.is_folder ? msg::verify::shadowed_fix() : rename);
        default:
            return error(Cause::shadowed_import, msg::verify::shadowed({.location = path})).with_fix(rename);
    }
}

}  // namespace

Findings check_shadows(const CheckContext& context) {
    Findings findings;
    for (const auto& shadow : context.snapshot.shadows) {
        findings.push_back(
            shadow_finding(shadow).as(stops_import(shadow, context.catalog) ? Severity::error : Severity::warning));
    }
    for (const auto& other : context.snapshot.hidden_copies) {
        const auto& used = *context.snapshot.tensorflow;
        findings.push_back(warning(Cause::shadowed_import, msg::doctor::hidden_copy({.hidden = to_utf8(other.site),
                                                                                     .other = other.version,
                                                                                     .used = to_utf8(used.site),
                                                                                     .version = used.version})));
    }
    return findings;
}

}  // namespace tensorup
