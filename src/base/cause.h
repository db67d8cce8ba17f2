#pragma once

#include <string_view>

/// The names by which scripts tell findings apart. docs/json.md gives their meanings; none is ever renamed.
namespace tensorup::cause {

inline constexpr std::string_view bad_input = "bad-input";
inline constexpr std::string_view bazel_version = "bazel-version";
inline constexpr std::string_view broken_install = "broken-install";
inline constexpr std::string_view build_tool_missing = "build-tool-missing";
inline constexpr std::string_view checksum_mismatch = "checksum-mismatch";
inline constexpr std::string_view compiler_flag = "compiler-flag";
inline constexpr std::string_view compiler_missing = "compiler-missing";
inline constexpr std::string_view compiler_version = "compiler-version";
inline constexpr std::string_view cpu_isa = "cpu-isa";
inline constexpr std::string_view cuda_config = "cuda-config";
inline constexpr std::string_view cuda_library_missing = "cuda-library-missing";
inline constexpr std::string_view cuda_tools_missing = "cuda-tools-missing";
inline constexpr std::string_view cudnn_missing = "cudnn-missing";
inline constexpr std::string_view cudnn_version = "cudnn-version";
inline constexpr std::string_view declined = "declined";
inline constexpr std::string_view disk_full = "disk-full";
inline constexpr std::string_view download_failed = "download-failed";
inline constexpr std::string_view driver_mismatch = "driver-mismatch";
inline constexpr std::string_view driver_missing = "driver-missing";
inline constexpr std::string_view driver_too_old = "driver-too-old";
inline constexpr std::string_view gpu_arch = "gpu-arch";
inline constexpr std::string_view gpu_memory = "gpu-memory";
inline constexpr std::string_view harmless = "harmless";
inline constexpr std::string_view interrupted = "interrupted";
inline constexpr std::string_view kept = "kept";
inline constexpr std::string_view long_path = "long-path";
inline constexpr std::string_view msys = "msys";
inline constexpr std::string_view no_gpu_build = "no-gpu-build";
inline constexpr std::string_view no_release = "no-release";
inline constexpr std::string_view out_of_memory = "out-of-memory";
inline constexpr std::string_view package_conflict = "package-conflict";
inline constexpr std::string_view patch_conflict = "patch-conflict";
inline constexpr std::string_view path_characters = "path-characters";
inline constexpr std::string_view path_conflict = "path-conflict";
inline constexpr std::string_view permission = "permission";
inline constexpr std::string_view python_arch = "python-arch";
inline constexpr std::string_view python_config = "python-config";
inline constexpr std::string_view python_version = "python-version";
inline constexpr std::string_view remote_server = "remote-server";
inline constexpr std::string_view rolled_back = "rolled-back";
inline constexpr std::string_view shadowed_import = "shadowed-import";
inline constexpr std::string_view stale_cache = "stale-cache";
inline constexpr std::string_view stale_path = "stale-path";
inline constexpr std::string_view system_library = "system-library";
inline constexpr std::string_view timeout = "timeout";
inline constexpr std::string_view unknown = "unknown";
inline constexpr std::string_view unresolved = "unresolved";
inline constexpr std::string_view unsupported_option = "unsupported-option";
inline constexpr std::string_view untested = "untested";
inline constexpr std::string_view unverified = "unverified";
inline constexpr std::string_view vc_runtime = "vc-runtime";
inline constexpr std::string_view wrong_environment = "wrong-environment";
inline constexpr std::string_view wrong_result = "wrong-result";

}  // namespace tensorup::cause
