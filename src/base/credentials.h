#pragma once

#include "base/strings.h"

// Where passwords and tokens stand in addresses and in text. os/secrets.h keeps the ones that tensorup is given.

namespace tensorup {

/// How the name of every `${placeholder}` for a secret begins.
inline constexpr std::string_view placeholder_prefix = "TENSORUP_SECRET_";

/// The length of the "user:password" that `address` starts with, or 0. `address` is what follows "://". The password
/// may hold any character, also @ and /.
size_t credentials_length(std::string_view address);

/// Whether a variable, header or parameter of this name is likely to hold a secret.
bool is_secret_name(std::string_view name);

/// Whether it is `${NAME}`, or `user:${NAME}`, and so holds no secret itself.
bool is_variable_reference(std::string_view text);

/// With stars for each placeholder of our own making.
std::string hide_placeholders(std::string_view text);

/// The same, and with stars for what looks like a password or token. A user's `${NAME}` stays.
std::string hide_passwords(std::string_view text);

}  // namespace tensorup
