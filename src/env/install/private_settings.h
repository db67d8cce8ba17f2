#pragma once

#include "python/index_settings.h"

namespace tensorup {

/// Settings that uv and micromamba take only from files. They are written to a private folder that lasts as long as
/// this does.
class PrivateSettings {
  public:
    static Result<PrivateSettings> make(const IndexSettings& settings);

    /// To run the installers in: no uv.toml of some project applies there, and no pip.py would be run as pip.
    const fs::path& folder() const { return folder_.path(); }

    /// pip's `cert` together with the system's authorities. Empty when pip has no such setting.
    const fs::path& certificates() const { return certificates_; }

    /// What the installer of this name needs to use the files.
    Result<Variables> variables_for(const std::string& installer);

  private:
    explicit PrivateSettings(ScratchFolder folder) : folder_(std::move(folder)) {}

    Result<Variables> micromamba_variables();

    ScratchFolder folder_;
    fs::path certificates_;
    std::optional<ScratchFolder> plain_folder_;
};

}  // namespace tensorup
