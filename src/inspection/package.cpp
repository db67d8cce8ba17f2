#include "inspection/package.h"

#include "binary/binary.h"
#include "os/entries.h"

namespace tensorup {

std::string last_part(std::string_view path) {
    return std::string(path.substr(path.rfind('/') + 1));
}

Result<Package> Package::open(const fs::path& location) {
    Package package;
    package.location_ = absolute_path(location);
    if (is_folder(location)) {
        package.kind_ = Kind::folder;
        std::vector<File> linked;
        package.add_folder(package.location_, "", linked);
        package.add_linked(linked);
        return package;
    }
    const auto whole = MappedFile::open(location);
    TRY(whole);
    package.whole_ = *whole;
    const auto name = to_utf8(location.filename());
    if (!is_zip(whole->bytes()) && !lower(name).ends_with(".whl")) {
        package.files_.push_back({name, whole->bytes().size()});
        return package;
    }
    package.kind_ = Kind::wheel;
    const auto members = zip_members(whole->bytes(), name);
    TRY(members);
    for (const auto& member : *members) {
        package.files_.push_back({member.path, member.size, member});
    }
    return package;
}

/// Links to folders are not followed, since they may lead in a circle or far away.
void Package::add_folder(const fs::path& folder, const std::string& prefix, std::vector<File>& linked) {
    for (const auto& entry : list_folder(folder)) {
        const auto path = prefix + to_utf8(entry.filename());
        const auto facts = look_at(entry);
        if (facts.kind == EntryKind::folder) {
            add_folder(entry, path + "/", linked);
        } else if (facts.kind == EntryKind::file) {
            files_.push_back({path, facts.size});
        } else if (const auto target = look_through_links(entry); target.kind == EntryKind::file) {
            linked.push_back({path, target.size});
        }
    }
}

/// A link counts as a file only where its target is not there under another name.
void Package::add_linked(const std::vector<File>& linked) {
    const auto inside = to_utf8(real_path(location_) / "");
    std::map<std::string, std::string> outside;
    for (const auto& file : linked) {
        const auto target = real_path(location_ / to_path(file.path));
        if (to_utf8(target).starts_with(inside)) {
            links_[last_part(file.path)] = to_utf8(target.filename());
        } else if (const auto [first, is_new] = outside.try_emplace(to_utf8(target), last_part(file.path)); is_new) {
            files_.push_back(file);
        } else {
            links_[last_part(file.path)] = first->second;
        }
    }
}

std::string Package::name_of(const File& file) const {
    return kind_ == Kind::file ? file.path : to_utf8(location_.filename()) + "/" + file.path;
}

Result<Content> Package::read(const File& file) const {
    if (file.member) {
        return zip_content(whole_.bytes(), *file.member, name_of(file));
    }
    const auto mapped = kind_ == Kind::file ? whole_ : MappedFile::open(location_ / to_path(file.path));
    TRY(mapped);
    return Content{mapped->bytes(), std::make_shared<MappedFile>(*mapped)};
}

bool Package::starts_like_a_binary(const File& file) const {
    if (file.member) {
        return format_of(zip_start(whole_.bytes(), *file.member, 4, file.path).value_or("")).has_value();
    }
    return format_of(read(file).value_or(Content()).bytes).has_value();
}

std::optional<std::string> Package::text(const std::string& path) const {
    const auto file = std::find_if(files_.begin(), files_.end(), [&](const File& f) { return f.path == path; });
    if (file == files_.end() || file->size > 4U << 20U) {
        return std::nullopt;
    }
    const auto content = read(*file);
    return content ? std::optional(std::string(content->bytes)) : std::nullopt;
}

}  // namespace tensorup
