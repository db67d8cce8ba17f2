#include "bazel/secret_flags.h"
#include "messages/build.h"
#include "os/entries.h"
#include "source/build/build_job.h"
#include "source/build/build_record.h"

namespace tensorup {
namespace {

/// The lines under each "Target //a:b up-to-date:".
Strings results_in(std::string_view output) {
    Strings files;
    bool in_list = false;
    for (const auto& line : split_lines(output)) {
        in_list = line.ends_with(" up-to-date:") || (in_list && line.starts_with("  "));
        if (in_list && line.starts_with("  ") && !has(files, trim(line))) {
            files.push_back(resolve_secrets(trim(line)).reveal());
        }
    }
    return files;
}

}  // namespace

/// Whole or not at all, and writable, which Bazel's files are not.
Result<> BuildJob::deliver(const fs::path& from, const fs::path& to) {
    if (is_folder(from)) {
        for (const auto& entry : list_folder(from)) {
            TRY(deliver(entry, to / entry.filename()));
        }
        return {};
    }
    TRY(make_folders(to.parent_path()));
    const auto scratch = ScratchFolder::make(to.parent_path());
    TRY(scratch);
    const auto copy = scratch->path() / "copy";
    if (const auto code = copy_entry(real_path(from), copy)) {
        return fail(file_error(to, code));
    }
    std::error_code ignored;
    fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add, ignored);
    if (path_exists(to) && !same_content(to, copy) && !recorded_hashes(options_.out).contains(sha256_of_file(to))) {
        const auto beside = unused_name(to, ".before-tensorup");
        TRY(move_path(to, beside));
        result.findings.push_back(
            warning(Cause::kept, msg::build::set_aside({.new_ = to_utf8(beside), .path = to_utf8(to)})));
    }
    TRY(move_path(copy, to));
    result.files.push_back({to, sha256_of_file(to)});
    return {};
}

Result<> BuildJob::deliver_wheel() {
    for (const char* name : {"dist", "tmp"}) {
        TRY(remove_tree(work() / name));
        TRY(make_folders(work() / name));
    }
    if (options_.lite) {
        TRY(write_file(work() / "lite_wheel.py", catalog_.scripts.at("lite_wheel.py")));
    }
    TRY(runner_.run(steps_of("package")));
    TRY(remove_tree(work() / "tmp"));
    const auto folder = result.setup.path("wheel_folder");
    fs::path newest;
    for (const auto& file : list_folder(folder)) {
        if (file.extension() == ".whl" &&
            (newest.empty() || look_through_links(file).modified > look_through_links(newest).modified)) {
            newest = file;
        }
    }
    if (newest.empty()) {
        return fail(Cause::unknown, msg::build::no_wheel({.path = to_utf8(folder)}));
    }
    TRY(deliver(newest, options_.out / newest.filename()));
    result.wheel = result.files.back().path;
    return {};
}

Result<> BuildJob::deliver_targets() {
    const auto files = results_in(compile_output_);
    for (const auto& name : files) {
        const auto path = to_path(name);
        const auto alike = std::count_if(files.begin(), files.end(), [&](const std::string& other) {
            return to_path(other).filename() == path.filename();
        });
        // Files of one name keep their folders.
        const auto below = alike > 1 && path.is_relative() ? path.lexically_relative(*path.begin()) : path.filename();
        TRY(deliver(result.setup.checkout / path, options_.out / below));
    }
    if (files.empty()) {
        result.findings.push_back(warning(Cause::unverified, msg::build::no_files()));
    }
    return {};
}

}  // namespace tensorup
