#include "cli/console.h"

#include <iomanip>
#include <iostream>

#include "os/system.h"

namespace tensorup {
namespace {

bool wants_colour() {
    return is_terminal(StandardStream::output) && is_terminal(StandardStream::error) && !variable("NO_COLOR") &&
           variable("TERM") != "dumb";
}

int exit_status(const Findings& findings) {
    const bool unreadable = std::any_of(findings.begin(), findings.end(), [](const Finding& finding) {
        return finding.severity == Severity::error && finding.cause == cause::bad_input;
    });
    return unreadable ? 2 : (has_error(findings) ? 1 : 0);
}

/// The lines of uv, pip and micromamba that say how far they are.
bool tells_progress(std::string_view line) {
    const Strings starts = {"Resolved ",      "Downloading ",         "Downloaded ",
                            "Building ",      "Installed ",           "Installing collected",
                            "Total download", "Transaction starting", "Transaction finished"};
    return !contains(line, ".metadata") &&
           std::any_of(starts.begin(), starts.end(), [&](const std::string& start) { return line.starts_with(start); });
}

}  // namespace

Console::Console(const Messages& messages, bool as_json, bool verbose)
    : text(messages, wants_colour()), json(messages), as_json_(as_json), verbose_(verbose) {}

void Console::stage(const Text& title) {
    const auto seconds =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start_).count();
    std::cerr << '[' << seconds / 60 << ':' << std::setw(2) << std::setfill('0') << seconds % 60 << "] "
              << text.line(title);
}

void Console::output(std::string_view line) {
    if (verbose_ || tells_progress(trim(line))) {
        std::cerr << text.line(std::string(verbose_ ? line : trim(line).substr(0, 100)), "         ");
    }
}

void Console::show(const std::string& lines) const {
    (as_json_ ? std::cerr : std::cout) << lines << std::flush;
}

std::optional<bool> Console::ask(const Text& question) const {
    auto prompt = text.line(question);
    prompt.back() = ' ';
    std::cerr << prompt;
    const auto answer = read_input_line();
    if (!answer || !is_terminal(StandardStream::input)) {
        std::cerr << '\n';
    }
    // Enter alone agrees only when a person pressed it.
    const auto word = lower(trim(answer.value_or("")));
    const bool agreed = word == "y" || word == "yes" || (word.empty() && is_terminal(StandardStream::input));
    return answer ? std::optional(agreed) : std::nullopt;
}

int Console::finish(const std::string& as_text, const std::string& as_json, const Findings& findings) const {
    const int status = exit_status(findings);
    (as_json_ || status != 2 ? std::cout : std::cerr) << (as_json_ ? as_json : as_text) << std::flush;
    if (!std::cout) {
        std::cerr << text.line(say("cli.no-output"));
        return std::max(status, 1);
    }
    return status;
}

int Console::refuse(const Finding& finding) const {
    return finish(text.findings({finding}), json.failure({finding}), {finding});
}

}  // namespace tensorup
