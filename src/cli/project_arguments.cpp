#include "cli/project_arguments.h"

#include "messages/cli.h"
#include "messages/help.h"

namespace tensorup {

void declare_project(Options& options, Arguments& arguments) {
    options.texts("what", arguments.what, "WHAT", msg::help::what());
    options.text("--as-of", arguments.as_of, "DATE", msg::help::as_of()).excludes("--newest");
}

bool names_project(const Arguments& arguments) {
    return !arguments.what.empty() || !arguments.as_of.empty() || !arguments.check.empty();
}

Result<ProjectOptions> read_project_options(const Arguments& arguments, const ProjectKnowledge& known) {
    const auto as_of = Date::parse(arguments.as_of);
    if (!arguments.as_of.empty() &&
        (!as_of || as_of < Date::parse("2017-01-01") || as_of > ProjectKnowledge::far_future)) {
        return fail(Cause::bad_input, msg::cli::bad_date({.text = arguments.as_of.substr(0, 80)}));
    }
    for (const auto& word : arguments.what) {
        // Strangers' packages have these names.
        if (has(Strings{"cpu", "gpu", "cuda", "yes"}, lower(word)) && !is_folder(to_path(word))) {
            return fail(error(Cause::bad_input, msg::cli::stray({.command = arguments.command, .word = word}))
                            .with_fix(msg::cli::did_you_mean({.guess = "--" + lower(word)})));
        }
    }
    auto codebase = read_codebase(arguments.what, arguments.project, known);
    TRY(codebase);
    return ProjectOptions{std::move(*codebase), as_of, arguments.check};
}

}  // namespace tensorup
