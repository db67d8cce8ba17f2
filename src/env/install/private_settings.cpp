#include "env/install/private_settings.h"

#include "os/http.h"
#include "os/secrets.h"
#include "os/system.h"

namespace tensorup {
namespace {

constexpr size_t largest_settings_file = 16U << 20U;

/// Copies a file, or the files of a folder. One that cannot be read is left out, as micromamba would leave it.
Result<> copy_settings(const fs::path& from, const fs::path& to) {
    if (!is_folder(from)) {
        const auto content = read_bytes(from, largest_settings_file);
        if (content) {
            return write_file(to, *content);
        }
        return {};
    }
    for (const auto& file : list_folder(from)) {
        if (is_file(file)) {
            TRY(copy_settings(file, to / file.filename()));
        }
    }
    return {};
}

/// Many a user's name breaks micromamba on Windows. If the path of its cache is not ASCII, it sees no packages at all;
/// if that of TEMP has a space, it writes a file at the part before it. It then gets a folder in ProgramData.
std::optional<ScratchFolder> make_plain_folder() {
    const auto shared = variable("ProgramData");
    auto folder = shared ? ScratchFolder::make(to_path(*shared)) : fail(Finding());
    return folder ? std::optional(std::move(*folder)) : std::nullopt;
}

}  // namespace

Result<PrivateSettings> PrivateSettings::make(const IndexSettings& settings) {
    auto folder = ScratchFolder::make();
    TRY(folder);
    PrivateSettings made(std::move(*folder));
    // uv looks for one in every folder above, and anyone may write to /tmp.
    TRY(write_file(made.folder() / "uv.toml", ""));
    // To pip its `cert` is one more authority. uv and micromamba trust only the file that they are given.
    const auto own = to_path(settings.certificates);
    if (const auto system = system_certificates(); system && is_file(own)) {
        const auto pips = read_bytes(own, largest_settings_file);
        TRY(pips);
        made.certificates_ = made.folder() / "certificates.pem";
        TRY(write_file(made.certificates_, *pips + "\n" + read_bytes(*system, largest_settings_file).value_or("")));
    }
    return made;
}

Result<Variables> PrivateSettings::variables_for(const std::string& installer) {
    if (installer == "micromamba") {
        return micromamba_variables();
    }
    auto variables = secret_variables();
    if (installer == "uv" && !certificates_.empty()) {
        variables["SSL_CERT_FILE"] = to_utf8(certificates_);
    }
    return variables;
}

/// A home of its own, with copies of all that it reads in the real one. CONDARC could name only one of those files.
Result<Variables> PrivateSettings::micromamba_variables() {
    const auto home = folder() / "home";
    TRY(make_folders(home));
    for (const char* place :
         {".condarc", ".conda/.condarc", ".conda/condarc", ".conda/condarc.d", ".mambarc", ".mamba/.mambarc",
          ".mamba/mambarc", ".mamba/mambarc.d", ".mamba/auth", ".config/conda", ".config/conda/condarc.d",
          ".config/mamba", ".config/mamba/mambarc.d", ".continuum/anaconda-client/tokens", ".netrc", "_netrc"}) {
        TRY(copy_settings(home_folder() / place, home / place));
    }
    Variables variables = {{"HOME", to_utf8(home)}};
    if (!certificates_.empty()) {
        // It reads these only where .condarc has no ssl_verify.
        variables["CURL_CA_BUNDLE"] = variables["REQUESTS_CA_BUNDLE"] = to_utf8(certificates_);
    }
    if (host_os() != Os::windows) {
        return variables;
    }
    variables["USERPROFILE"] = to_utf8(home);
    const bool good_cache = is_ascii(variable("MAMBA_ROOT_PREFIX").value_or(to_utf8(cache_folder())));
    const bool good_temp = !contains(variable("TMP").value_or("") + variable("TEMP").value_or(""), " ");
    if (auto made = plain_folder_ || (good_cache && good_temp) ? std::nullopt : make_plain_folder()) {
        plain_folder_.emplace(std::move(*made));
    }
    if (plain_folder_) {
        variables["TMP"] = variables["TEMP"] = to_utf8(plain_folder_->path());
    }
    if (plain_folder_ && !good_cache) {
        variables["MAMBA_ROOT_PREFIX"] = to_utf8(plain_folder_->path());
    }
    return variables;
}

}  // namespace tensorup
