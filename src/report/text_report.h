#pragma once

#include "catalog/messages.h"
#include "env/install/install.h"
#include "report/page.h"

namespace tensorup {

Text severity_words(Severity severity);

/// Without its findings.
std::vector<Text> verification_lines(const Verification& verification);

/// Results as lines for a terminal. Every string is empty or ends in a line break, and shows no password.
class TextReport {
  public:
    TextReport(const Messages& messages, bool colour) : messages_(messages), colour_(colour) {}

    std::string line(const Text& text, std::string_view indent = "") const;

    /// Values in a column, with the label before the first.
    std::string row(const Text& label, const std::vector<Text>& values, size_t width = 8) const;
    std::string rows(const Rows& rows, size_t width = 8) const;

    /// The last cell of a row may be of any length.
    std::string table(const Table& table) const;

    /// Without its title and its charts.
    std::string section(const Section& section) const;

    /// With `numbered`, each quoted line comes with its number.
    std::string findings(const Findings& findings, bool numbered = false) const;

    std::string headline(const Plan& plan) const;

    /// With its findings, less the notes that its reasons already tell.
    std::string plan(const Plan& plan) const;

    /// Without `whole`, only the commands that are tried first, and not their variables.
    std::string steps(const Steps& steps, Os os, bool whole = true) const;

    /// Without its findings.
    std::string verification(const Verification& verification) const;

    /// How to start using an environment that was just installed.
    std::string next_steps(const Installation& installation) const;

  private:
    std::string fix_lines(const Text& fix) const;

    std::string step_lines(const Steps& steps, Os os, const std::string& indent) const;

    const Messages& messages_;
    bool colour_;
};

}  // namespace tensorup
