// A version alone misleads: conda's protobuf 4 runs code that pip's refuses. So an error needs a known conflict or a
// sign in the files, and a bound that is merely broken is a warning.

#include <set>

#include "diagnose/checks.h"
#include "diagnose/extensions.h"
#include "diagnose/import_reach.h"
#include "os/system.h"
#include "python/marker.h"

namespace tensorup {
namespace {

class PackageCheck {
  public:
    explicit PackageCheck(const Examination& exam)
        : exam_(exam), subject_(exam.subject), tensorflow_(*exam.subject.tensorflow) {}

    Findings run() {
        declared_ = tensorflow_.requirements();
        std::erase_if(declared_, [&](const Requirement& r) { return !applies(r); });
        check_needed();
        check_numpy();
        for (const auto& conflict : exam_.catalog.doctor.conflicts) {
            check_conflict(conflict);
        }
        check_protobuf();
        // conda-forge builds against other versions than the metadata names.
        if (!tensorflow_.is_from_conda()) {
            check_declared();
        }
        check_known_bounds();
        check_companions();
        return findings_;
    }

  private:
    bool applies(const Requirement& requirement) const {
        return marker_holds(requirement.marker, subject_.os, subject_.python_version.value_or(Version("3.10")))
            .value_or(false);
    }

    /// Tells of a package once, with the requirement that cures it.
    void blame(const std::string& package, const Finding& finding, const std::string& cure) {
        if (!blamed_.insert(package).second) {
            return;
        }
        const auto* installed = subject_.find(package);
        if (installed != nullptr && exam_.overrides_environment(*installed)) {
            findings_.push_back(finding.with_fix(exam_.override_fix(*installed)));
            return;
        }
        const bool by_conda = subject_.environment.kind == Environment::Kind::conda &&
                              (installed != nullptr ? installed : &tensorflow_)->is_from_conda();
        const auto by_hand =
            by_conda ? exam_.command({"conda", "install", "--prefix", to_utf8(subject_.environment.root), cure})
                     : exam_.pip_install({cure});
        if (!exam_.can_repair()) {
            findings_.push_back(finding.with_fix(by_hand));
            return;
        }
        (by_conda ? exam_.repair.conda : exam_.repair.pip).push_back(cure);
        findings_.push_back(finding.with_fix(exam_.doctor_fix(say("doctor.installs", {{"what", cure}})))
                                .with_fix(say("doctor.by-hand", {{"command", by_hand}})));
    }

    /// For one whose metadata is there: an installer takes its word, and would do nothing.
    void blame_files(const Distribution& package, const Finding& finding) {
        if (blamed_.insert(package.name).second) {
            findings_.push_back(finding.with_fix(exam_.reinstall_by_hand(package)));
        }
    }

    const Distribution* matching(const std::string& text) const {
        const auto wanted = parse_requirement(text);
        const auto* found =
            !wanted ? nullptr : (wanted->name == "tensorflow" ? &tensorflow_ : subject_.find(wanted->name));
        return found != nullptr && wanted->range.contains(found->version) ? found : nullptr;
    }

    std::string package_file(const std::string& path) const {
        return read_bytes(subject_.package / path, 4U << 20U).value_or("");
    }

    static Text named(const Distribution& package) { return package.name + " " + package.version.text(); }

    /// Whether `import tensorflow` fails for want of this package, which TensorFlow declares.
    bool is_wanting(const std::string& package) {
        const auto& needed = exam_.catalog.doctor.needed_to_import;
        const auto known =
            std::find_if(needed.begin(), needed.end(), [&](const auto& n) { return n.first == package; });
        const auto* installed = subject_.find(package);
        const auto is_its_egg = [&](const fs::path& entry) {
            return entry.extension() == ".egg" && normalize_name(to_utf8(entry.filename())).starts_with(package + "-");
        };
        if (std::any_of(subject_.import_path.begin(), subject_.import_path.end(), is_its_egg)) {
            return false;
        }
        if (known != needed.end()) {
            return subject_.locate(known->second).empty() && (installed == nullptr || !installed->is_editable());
        }
        const auto module = replace_all(package, "-", "_");
        if (installed != nullptr || !subject_.locate(module).empty() || has(subject_.state.settled_modules, module)) {
            return false;
        }
        if (imports_.empty()) {
            imports_ = unavoidable_imports(subject_.package);
        }
        return imports_.contains(module);
    }

    void check_needed() {
        for (const auto& requirement : declared_) {
            if (!subject_.path_is_whole || !is_wanting(requirement.name)) {
                continue;
            }
            const auto finding =
                error(cause::broken_install, say("doctor.dependency-missing", {{"package", requirement.name}}));
            if (const auto* installed = subject_.find(requirement.name)) {
                blame_files(*installed, finding);
            } else {
                blame(requirement.name, finding, within_known_bounds(requirement));
            }
        }
    }

    void check_numpy() {
        const auto* numpy = subject_.find("numpy");
        const auto folder = subject_.locate("numpy");
        if (numpy == nullptr || numpy->is_editable() || folder.parent_path() != numpy->site() ||
            !is_folder(folder / "core")) {
            return;
        }
        const auto core = numpy_extension(folder, subject_.python_version);
        if (core.empty()) {
            blame_files(*numpy, error(cause::broken_install, say("doctor.numpy-lost", {{"path", to_utf8(folder)}})));
        } else if (!is_named_for(core, subject_.python_version)) {
            blame_files(*numpy, error(cause::python_version,
                                      say("doctor.numpy-other-python", {{"python", subject_.python_version->series()}}))
                                    .with_evidence(to_utf8(core)));
        }
    }

    /// Packages such as tf-keras and tensorflow-text are each made for one release.
    void check_companions() {
        for (const auto& one : subject_.distributions) {
            const bool is_companion = one.name.starts_with("tf-") || one.name.starts_with("tensorflow-");
            for (const auto& asked :
                 is_companion&&& one == subject_.find(one.name) ? one.requirements() : std::vector<Requirement>()) {
                if (asked.name == "tensorflow" && !is_tensorflow(one.name) && applies(asked) &&
                    !asked.range.contains(tensorflow_.version.first(3)) && blamed_.insert(one.name).second) {
                    findings_.push_back(
                        warning(cause::package_conflict, say("doctor.companion", {{"package", named(one)},
                                                                                  {"wanted", asked.specifier},
                                                                                  {"installed", tensorflow_.version}}))
                            .with_fix(say("doctor.companion-fix",
                                          {{"package", one.name}, {"series", tensorflow_.version.series()}})));
                }
            }
        }
    }

    /// Whether TensorFlow's own bounds leave room for this requirement.
    bool is_allowed(const std::string& cure) const {
        const auto wanted = parse_requirement(cure).value_or(Requirement());
        return tensorflow_.is_from_conda() ||
               std::all_of(declared_.begin(), declared_.end(), [&](const Requirement& r) {
                   return r.name != wanted.name || r.range.overlaps(wanted.range);
               });
    }

    void check_conflict(const Conflict& conflict) {
        const auto* culprit = matching(conflict.blame);
        const auto* beside = matching(conflict.beside);
        // When the other package is to be replaced, this one may well fit its new version.
        if (culprit == nullptr || beside == nullptr || blamed_.contains(beside->name) || !is_allowed(conflict.cure)) {
            return;
        }
        const auto text = conflict.file.empty() ? "" : package_file(conflict.file);
        if (conflict.file.empty() || std::any_of(conflict.holds.begin(), conflict.holds.end(),
                                                 [&](const auto& part) { return contains(text, part); })) {
            const auto finding = error(
                cause::package_conflict,
                say("doctor.conflict",
                    {{"beside", named(*beside)}, {"culprit", named(*culprit)}, {"why", rule_words(conflict.why)}}));
            blame(culprit->name, conflict.stops_import ? finding : finding.as(Severity::warning), conflict.cure);
        }
    }

    /// TensorFlow's generated code says which protobuf made it.
    void check_protobuf() {
        const auto* protobuf = subject_.find("protobuf");
        const auto generated = package_file("core/framework/tensor_shape_pb2.py");
        if (protobuf == nullptr) {
            return;
        }
        const auto refuse = [&](const Text& why, const std::string& cure) {
            blame("protobuf",
                  error(cause::package_conflict,
                        say("doctor.conflict",
                            {{"beside", named(tensorflow_)}, {"culprit", named(*protobuf)}, {"why", why}})),
                  cure);
        };
        const bool uses_upb = !list_folder(protobuf->site() / "google/_upb").empty() &&
                              variable("PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION").value_or("upb") == "upb";
        const bool unchecked = lower(variable("TEMPORARILY_DISABLE_PROTOBUF_VERSION_CHECK").value_or("")) == "true";
        constexpr std::string_view mark = "# Protobuf Python Version: ";
        const auto at = generated.find(mark);
        const auto words = at == std::string::npos ? Strings() : split(generated.substr(at + mark.size(), 20), "\r\n-");
        const auto made_by = words.empty() ? std::nullopt : Version::parse(words[0]);
        if (contains(generated, "_descriptor.FieldDescriptor(") && uses_upb) {
            refuse(say("doctor.protobuf-too-new"), "protobuf<3.21");
        } else if (made_by && contains(generated, "ValidateProtobufRuntimeVersion") && protobuf->version < *made_by &&
                   (!unchecked || !is_file(protobuf->site() / "google/protobuf/runtime_version.py"))) {
            refuse(say("doctor.protobuf-too-old", {{"needed", *made_by}}), "protobuf>=" + made_by->text());
        } else if (contains(generated, "import builder") && protobuf->version < Version("3.20")) {
            refuse(say("doctor.protobuf-too-old", {{"needed", "3.20"}}), "protobuf>=3.20.3");
        }
    }

    void check_declared() {
        for (const auto& requirement : declared_) {
            const auto* installed = subject_.find(requirement.name);
            const auto wanted = requirement.name + requirement.specifier;
            if (installed == nullptr && subject_.path_is_whole) {
                blame(requirement.name,
                      warning(cause::package_conflict, say("doctor.declared-missing", {{"wanted", wanted}})),
                      within_known_bounds(requirement));
            } else if (installed != nullptr && !requirement.range.contains(installed->version)) {
                blame(requirement.name,
                      warning(cause::package_conflict,
                              say("doctor.declared-broken", {{"wanted", wanted}, {"installed", installed->version}})),
                      within_known_bounds(requirement));
            }
        }
    }

    /// The bounds that an install of this release would add, each with its reason.
    std::vector<std::pair<std::string, Text>> known_bounds() const {
        std::vector<std::pair<std::string, Text>> bounds;
        const bool from_conda = tensorflow_.is_from_conda();
        for (const auto& rule : exam_.catalog.pin_rules) {
            const bool applies =
                (rule.conda || !from_conda) &&
                (rule.when.empty() || (rule.when == "jupyter" && subject_.find("ipykernel") != nullptr)) &&
                rule.tensorflow.contains(tensorflow_.version) && !rule.optional && subject_.python_version &&
                rule.python.contains(*subject_.python_version);
            for (const auto& pin : applies ? rule.pins : Strings()) {
                bounds.emplace_back(pin, rule_words(rule.why));
            }
        }
        return bounds;
    }

    /// The requirement as TensorFlow should have declared it.
    std::string within_known_bounds(const Requirement& declared) const {
        auto range = declared.range;
        for (const auto& [pin, why] : known_bounds()) {
            if (const auto bound = parse_requirement(pin); bound && bound->name == declared.name) {
                range = range & bound->range;
            }
        }
        return declared.name + range.tightened().text();
    }

    void check_known_bounds() {
        for (const auto& [pin, why] : known_bounds()) {
            const auto* installed = subject_.find(parse_requirement(pin).value_or(Requirement()).name);
            // protobuf is judged by its files.
            if (installed != nullptr && installed->name != "protobuf" && matching(pin) == nullptr) {
                blame(installed->name,
                      warning(cause::package_conflict,
                              say("doctor.conflict",
                                  {{"beside", named(tensorflow_)}, {"culprit", named(*installed)}, {"why", why}})),
                      pin);
            }
        }
    }

    const Examination& exam_;
    const Subject& subject_;
    const Distribution& tensorflow_;
    std::vector<Requirement> declared_;
    std::set<std::string> blamed_;
    /// Read when first needed.
    std::set<std::string> imports_;
    Findings findings_;
};

}  // namespace

Findings check_packages(const Examination& exam) {
    return PackageCheck(exam).run();
}

}  // namespace tensorup
