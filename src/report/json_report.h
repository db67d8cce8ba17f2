#pragma once

#include "catalog/messages.h"
#include "env/install/install.h"
#include "machine/machine_json.h"

namespace tensorup {

/// Each command's result as one JSON object, with "schema" and "findings". docs/json.md lists the keys.
class JsonReport {
  public:
    explicit JsonReport(const Messages& messages) : messages_(messages) {}

    /// The keys of `body` between "schema" and "findings".
    std::string of(const Json& body, const Findings& findings) const;

    std::string words(const Text& text) const { return messages_.render(text); }

    std::string failure(const Findings& findings) const;
    std::string probe(const Machine& machine, const Findings& findings) const;
    std::string plan(const Plan& plan, const Steps& steps, const Findings& findings) const;
    /// With the keys of `more` after the plan's.
    std::string plan(const Plan& plan, const Steps& steps, const Findings& findings, const Json& more) const;
    std::string verification(const Verification& verification, const std::string& environment) const;
    std::string installation(const Installation& installation, const Findings& findings, const Json& build) const;

  private:
    const Messages& messages_;
};

}  // namespace tensorup
