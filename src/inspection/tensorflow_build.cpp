#include "inspection/tensorflow_build.h"

namespace tensorup {
namespace {

/// The quoted text that follows `name` on a line: in `name = '1'`, `('name', '1')` and `#define name "1"` alike.
std::optional<std::string> value_after(std::string_view text, const std::string& name) {
    const auto at = text.find(name);
    if (at == std::string_view::npos) {
        return std::nullopt;
    }
    auto rest = text.substr(at + name.size(), 300);
    rest.remove_prefix(std::min(rest.find_first_not_of("'\""), rest.size()));
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t=,:"), rest.size()));
    const bool quoted = rest.starts_with('\'') || rest.starts_with('"');
    rest.remove_prefix(quoted ? 1 : 0);
    return std::string(rest.substr(0, rest.find_first_of(quoted ? "'\"\r\n" : ",)} \r\n")));
}

std::string first_of(const PackageReader& read, const Strings& paths) {
    for (const char* package : {"tensorflow_core/", "tensorflow/"}) {
        for (const auto& path : paths) {
            if (auto text = read(package + path)) {
                return *text;
            }
        }
    }
    return {};
}

/// "11.2", or for Windows "64_112".
std::optional<Version> toolkit_named(std::string text) {
    if (text.starts_with("64_") && text.size() > 4) {
        text = text.substr(3, text.size() - 4) + "." + text.back();
    }
    return Version::parse(text);
}

/// The versions in the libraries' names, for a package without cuda_config.h. That is only so before CUDA 11.
std::string usual_version(const std::string& library, const Version& cuda, const Version& cudnn, Os os) {
    const auto whole = os == Os::windows ? replace_all(cuda.series().text(), ".", "") : cuda.series().text();
    const auto version = library == "cudnn"
                             ? cudnn.first(1).text()
                             : (library == "cudart" || cuda < Version("10.1") ? whole : cuda.first(1).text());
    return os == Os::windows ? "64_" + version : version;
}

}  // namespace

TensorflowBuild read_tensorflow_build(const PackageReader& read, Os os, const Version& version,
                                      const Catalog& catalog) {
    const auto info = first_of(read, {"python/platform/build_info.py"});
    const auto config = first_of(
        read, {"include/external/local_config_cuda/cuda/cuda/cuda_config.h",
               "include/third_party/gpus/cuda/cuda_config.h", "include/external/local_config_cuda/cuda/cuda_config.h"});
    const auto defined = [&](const std::string& name) {
        return value_after(config, "#define TF_" + name + "_VERSION").value_or("");
    };
    TensorflowBuild build{.cuda = value_after(info, "is_cuda_build") == "True"};
    const auto check = first_of(read, {"python/platform/self_check.py"});
    for (const char* key : {"msvcp_dll_name", "nvcuda_dll_name", "cudart_dll_name", "cudnn_dll_name"}) {
        const auto plural = value_after(info, std::string(key) + "s");
        const bool checked = os == Os::windows && contains(check, key) && (build.cuda || key[0] == 'm');
        append(build.checked_dlls, split(checked ? (plural ? plural : value_after(info, key)).value_or("") : "", ","));
    }
    if (!build.cuda) {
        return build;
    }
    const auto& release = catalog.release_near(version);
    const auto told = [&](const std::string& name) {
        return value_after(info, name + "_number").value_or(value_after(info, name).value_or(""));
    };
    build.built_with =
        toolkit_named(defined("CUDA"))
            .value_or(toolkit_named(value_after(info, "'cuda_version").value_or("")).value_or(release.cuda));
    build.cudnn = Version::parse(replace_all(told("cudnn_version"), "64_", "")).value_or(release.cudnn.first(1));

    // Earlier releases link to them, and the loader's own tables then have the names.
    for (const std::string& library :
         version >= catalog.since.opens_cuda_at_run_time
             ? Strings{"cudart", "cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "cudnn"}
             : Strings()) {
        auto suffix = defined(library == "cublasLt" ? "CUBLAS" : upper(library));
        if (suffix.empty() && library == "cudart") {
            suffix = defined("CUDA");
        }
        if (suffix.empty() && library != "cudnn") {
            suffix = defined("CUDA_LIB");
        }
        if (suffix.empty() && *build.built_with < Version("11")) {
            suffix = usual_version(library, *build.built_with, *build.cudnn, os);
        }
        if (!suffix.empty() && (library != "cublasLt" || *build.built_with >= Version("11"))) {
            build.cuda_libraries.push_back(os == Os::windows ? join({library, suffix, ".dll"}, "")
                                                             : join({"lib", library, ".so.", suffix}, ""));
        }
    }
    return build;
}

}  // namespace tensorup
