#include "env/loader/loader.h"

namespace tensorup {

const Library* Loader::load_file(const fs::path& file, const Library* parent) {
    const auto* library = resolve({.name = to_utf8(file.filename()), .wanted_by = parent, .by_path = true}, {file});
    follow_imports();
    return library;
}

const Library* Loader::load_name(const std::string& name, const Library* requester) {
    const auto* library = resolve_name(name, requester);
    follow_imports();
    return library;
}

const Library* Loader::resolve_name(const std::string& name, const Library* requester) {
    const auto key = rules_->key(name);
    if (const auto known = by_name_.find(key); known != by_name_.end()) {
        return known->second;
    }
    const auto is_this = [&](const LoadFailure& failure) {
        return rules_->key(failure.name) == key && failure.found.empty();
    };
    if (rules_->is_given(name) || std::any_of(failures_.begin(), failures_.end(), is_this)) {
        return nullptr;
    }
    const auto* library = resolve({.name = name, .wanted_by = requester}, rules_->candidates(name, requester));
    if (library != nullptr) {
        by_name_[key] = library;
    }
    return library;
}

const Library* Loader::resolve(LoadFailure failure, const std::vector<fs::path>& files) {
    for (const auto& file : files) {
        if (const auto folder = absolute_path(file.parent_path()); !has(failure.looked_in, folder)) {
            failure.looked_in.push_back(folder);
        }
        if (!is_file(file)) {
            continue;
        }
        const auto identity = path_identity(file);
        if (by_file_.contains(identity)) {
            return by_file_.at(identity);
        }
        const auto mapped = MappedFile::open(file);
        if (!mapped && !failure.by_path) {
            continue;  // The search goes on past a file that it may not open.
        }
        auto binary =
            mapped.and_then([&](const MappedFile& m) { return read_binary(m.bytes(), to_utf8(absolute_path(file))); });
        if (!binary) {
            failure.kind = LoadFailure::Kind::damaged;
            failure.found = file;
            failure.damage = binary.error().summary;
            break;
        }
        if (binary->arch != arch_) {
            failure.other_arch.emplace_back(file, binary->arch);
            continue;
        }
        const auto* library = &libraries_.emplace_back(Library{file, *mapped, std::move(*binary), failure.wanted_by});
        const auto& known_as = library->binary.format == Format::pe ? failure.name : library->binary.soname;
        by_name_.emplace(rules_->key(known_as), library);
        return by_file_[identity] = library;
    }
    if (failure.by_path || !failure.found.empty() || !rules_->is_assumed_present(failure.name)) {
        failures_.push_back(failure);
    }
    return nullptr;
}

void Loader::check_symbols(const Import& import, const Library& user, const Library& provider) {
    Strings lacking;
    // ld.so only warns of a library that defines no versions at all.
    if (!provider.binary.defined_versions.empty()) {
        for (const auto& version : import.versions) {
            if (!has(provider.binary.defined_versions, version)) {
                lacking.push_back(version);
            }
        }
    }
    if (!import.symbols.empty() && !rules_->is_trusted(provider.path)) {
        lacking = missing_exports(provider.file.bytes(), import.symbols, "").value_or(Strings());
    }
    if (!lacking.empty()) {
        LoadFailure failure{.kind = LoadFailure::Kind::lacks_symbols,
                            .name = import.library,
                            .wanted_by = &user,
                            .found = provider.path,
                            .symbols = lacking};
        for (const auto& file : rules_->candidates(import.library, &user)) {
            failure.looked_in.push_back(file.parent_path());
        }
        failures_.push_back(failure);
    }
}

void Loader::follow_imports() {
    while (followed_ < libraries_.size()) {
        const auto& library = libraries_[followed_++];
        if (rules_->is_trusted(library.path)) {
            continue;
        }
        for (const auto& import : library.binary.imports) {
            if (const auto* provider = import.delayed ? nullptr : resolve_name(import.library, &library)) {
                check_symbols(import, library, *provider);
            }
        }
    }
}

}  // namespace tensorup
