#pragma once

#include "base/credentials.h"
#include "os/process.h"

// A password or token is taken out of its text where it enters tensorup, and a `${placeholder}` is left there. Plans,
// steps, findings and records therefore hold no secret. The value comes back only as a Secret, for a child's variables,
// a private file or an HTTP request. A user's own `${NAME}` in an address is a placeholder too.

namespace tensorup {

/// Converts to nothing, so it cannot be printed, formatted or put into JSON by accident.
class Secret {
  public:
    explicit Secret(std::string value) : value_(std::move(value)) {}

    /// Every call is a place where a secret leaves tensorup.
    const std::string& reveal() const { return value_; }

  private:
    std::string value_;
};

/// The placeholder for `value`. Its name cannot be guessed, so a project's file cannot ask for it.
std::string conceal(std::string_view value);

/// A URL with placeholders for its user and password, its query and conda's token. Any other text stays as it is.
std::string conceal_url(std::string_view url);

/// The same for a proxy, which may have no scheme.
std::string conceal_proxy(std::string_view proxy);

/// The placeholder for the variable `name`: `${name}` itself, where pip and uv would expand that.
std::string conceal_variable(const std::string& name);

bool has_secrets(std::string_view text);

/// With the value of each placeholder.
Secret resolve_secrets(std::string_view text);

/// With a placeholder for each known secret: for what a child has printed.
std::string conceal_known_secrets(std::string_view text);

/// For a child that expands the placeholders in a file, as pip and uv do in requirements files.
Variables secret_variables();

}  // namespace tensorup
