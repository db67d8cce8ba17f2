#include "inspection/inspect.h"

#include "inspection/binary_needs.h"
#include "inspection/cuda_use.h"
#include "inspection/read_binaries.h"
#include "python/wheel_name.h"

namespace tensorup {
namespace {

/// From a name such as _core.cpython-311-x86_64-linux-gnu.so, else from the Python library that it links to.
std::string python_abi_of(const InspectedBinary& binary) {
    for (const auto& part : split(lower(last_part(binary.path)), ".")) {
        const auto words = split(part, "-");
        if (part == "abi3" || (words.size() > 1 && (words[0].starts_with("cp3") || words[0].starts_with("pypy")))) {
            return words[0];
        }
        if (words.size() > 1 && words[0] == "cpython") {
            return "cp" + words[1];
        }
    }
    for (const auto& import : binary.binary.imports) {
        const auto name = lower(import.library);
        if (name == "python3.dll") {
            return "abi3";
        }
        if (name.starts_with("python3") || name.starts_with("python2")) {
            return "cp" + name.substr(6, name.find('.') - 6);
        }
        if (name.starts_with("libpython3.") || name.starts_with("libpython2.")) {
            return name == "libpython3.so" ? "abi3" : "cp" + replace_all(name.substr(9, name.find(".so") - 9), ".", "");
        }
    }
    return {};
}

void find_python(Inspection& inspection) {
    if (const auto parts = split(inspection.name, "-"); inspection.name.ends_with(".whl") && parts.size() >= 5) {
        inspection.python_abi = parts[parts.size() - 2] == "none" ? "" : parts[parts.size() - 2];
    }
    if (const auto wheel = parse_wheel_name(inspection.name)) {
        inspection.pythons = wheel->pythons;
    }
    for (const auto role : {Role::core, Role::part}) {
        for (const auto& binary : inspection.binaries) {
            if (inspection.python_abi.empty() && binary.role == role) {
                inspection.python_abi = python_abi_of(binary);
            }
        }
    }
}

BinaryNeeds package_needs(const Inspection& inspection) {
    const auto& binaries = inspection.binaries;
    const bool has_core =
        std::any_of(binaries.begin(), binaries.end(), [](const auto& b) { return b.role == Role::core; });
    const OwnLibraries own(inspection);
    BinaryNeeds needs;
    for (const auto& binary : binaries) {
        if (binary.role == (has_core ? Role::core : Role::part)) {
            add_needs(binary, own, needs);
        }
    }
    for (auto* names : {&needs.delayed, &needs.mentioned}) {
        std::erase_if(*names, [&](const std::string& name) { return has(needs.linked, name); });
    }
    return needs;
}

bool reaches_libstdcxx(const Inspection& inspection, const Package& package) {
    if (package.kind() == Package::Kind::wheel) {
        return false;
    }
    for (const auto& one : inspection.binaries) {
        const auto file =
            package.kind() == Package::Kind::file ? package.location() : package.location() / to_path(one.path);
        for (const auto& entry : one.binary.runpath.empty() ? one.binary.rpath : one.binary.runpath) {
            const auto origin = to_utf8(file.parent_path());
            if (is_file(to_path(replace_all(replace_all(entry, "${ORIGIN}", origin), "$ORIGIN", origin)) /
                        "libstdc++.so.6")) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace

Result<Inspection> inspect(const Package& package, const Catalog& catalog) {
    Inspection inspection{
        .name = to_utf8(package.location().filename()), .kind = package.kind(), .links = package.links()};
    inspection.binaries = read_binaries(package, inspection.findings);
    if (package.kind() == Package::Kind::file && inspection.binaries.empty()) {
        return fail(inspection.findings.front());
    }
    assign_roles(inspection);
    find_python(inspection);
    inspection.needs = package_needs(inspection);
    inspection.reaches_libstdcxx = reaches_libstdcxx(inspection, package);
    inspection.cuda = find_cuda_use(inspection, package, catalog);
    inspection.gpu = deciding_gpu_code(inspection.binaries);
    return inspection;
}

}  // namespace tensorup
