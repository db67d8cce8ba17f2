#include "plan/guards.h"

#include "runner/shell.h"

namespace tensorup {
namespace {

constexpr const char* own_line_mark = ",!=0+see.etc.";

/// uv reads no settings from an environment. While that is active, this comes first on PATH.
constexpr std::string_view uv_wrapper = R"sh(#!/bin/sh
# Written by tensorup. Starts your uv, and gives `uv pip install` the constraints that pip gets from ../pip.conf.
# It is safe to delete.
set -f
IFS=:
real=
for folder in $PATH; do
    if [ "$folder/uv" -ef "$0" ]; then
        real=
    elif [ -z "$real" ] && [ -x "$folder/uv" ]; then
        real=$folder/uv
    fi
done
[ -n "$real" ] || { echo "uv: command not found" >&2; exit 127; }
[ "${1-} ${2-}" = "pip install" ] || exec "$real" "$@"
[ -z "${VIRTUAL_ENV-}" ] || [ "$VIRTUAL_ENV/bin/uv" -ef "$0" ] || exec "$real" "$@"
for word; do
    case $word in -p* | --python | --python=* | --system | --target* | --prefix*) exec "$real" "$@" ;; esac
done
)sh";

std::string uv_wrapper_for(const std::string& file) {
    return std::string(uv_wrapper) + "[ -f " + quote(file, Shell::sh) + " ] || exec \"$real\" \"$@\"\n" +
           "UV_CONSTRAINT=\"${UV_CONSTRAINT:+$UV_CONSTRAINT }" + as_url(file) + "\" exec \"$real\" \"$@\"\n";
}

std::string constraints_text(const Plan& plan) {
    std::string text = "# Written by tensorup. Each line keeps out versions that are known to break TensorFlow " +
                       plan.tensorflow->text() + ".\n" +
                       "# To install such a version, or another TensorFlow that needs one, delete its line.\n" +
                       "# Keep this file: the pip settings in the environment's folder name it.\n";
    for (const auto& known : plan.packages.known_breaks) {
        text += constraint_lines(known);
    }
    return text;
}

}  // namespace

std::string constraint_lines(const KnownBreak& known) {
    // pip and uv quote a constraint that is in their way, but not its file. No package has this version.
    return "\n# " + known.why + "\n" + known.bound + own_line_mark + replace_all(Layout::known_breaks_name, "-", ".") +
           "\n";
}

Strings users_constraint_lines(std::string_view text) {
    Strings lines;
    for (const auto& line : split(text, "\r\n")) {
        if (!contains(line, own_line_mark)) {
            lines.push_back(line);
        } else if (!lines.empty() && lines.back().starts_with("# ")) {
            lines.pop_back();
        }
    }
    std::erase_if(lines, [](const std::string& line) {
        return starts_with_any(line, {"# Written by tensorup.", "# To install such a version", "# Keep this file"});
    });
    return lines;
}

std::vector<FileToWrite> guard_files(const Plan& plan, const Layout& layout, const Guards& guards) {
    std::vector<FileToWrite> files;
    if (guards.constraints) {
        const auto users = join(guards.users_lines, "\n");
        files.push_back(
            {layout.known_breaks_file(), constraints_text(plan) + (users.empty() ? "" : "\n" + users + "\n")});
    }
    if (guards.pip_config) {
        // pip splits this setting at spaces, and an address has none.
        auto names = guards.users_constraints;
        names.push_back(url_for_pip(as_url(layout.known_breaks_file()), *plan.python));
        files.push_back({layout.pip_config(), "[install]\nconstraint = " + join(names, " ") + "\n"});
    }
    if (guards.uv_wrapper) {
        files.push_back({layout.path({"bin", "uv"}), uv_wrapper_for(layout.known_breaks_file()), true});
    }
    return files;
}

}  // namespace tensorup
