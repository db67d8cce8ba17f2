"""Makes a folder in which TensorFlow Lite 2.14.1 builds with no download: `make source-bed`.

It holds the tree (`tensorflow`), `bin/bazel`, `offline.bazelrc` and `offline.cmake`. Those put libraries from Debian
and conda-forge in the place of the tree's downloads. XNNPACK is off: no package has the commit that the tree needs.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from flaky_server import write_tree
from source_bed import conda_prefix, offline_bazelrc, unpack_tensorflow
from support import sid_apt

RUY_TARGETS = ["context", "denormal", "matrix", "mul_params", "path", "ruy", "thread_pool"]
CMAKE_SWITCHES = {
    "CMAKE_FIND_PACKAGE_PREFER_CONFIG": "ON",
    "FETCHCONTENT_FULLY_DISCONNECTED": "ON",
    "SYSTEM_FARMHASH": "ON",
    "SYSTEM_PTHREADPOOL": "ON",
    "TFLITE_ENABLE_XNNPACK": "OFF",
}


def unpack_newer_packages(folder):
    """Those that Debian 12 does not have. Gives their `usr`."""
    subprocess.run([*sid_apt(folder, "deb"), "download", "libruy-dev", "libfft2d-dev"], cwd=folder, check=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg", "--extract", package, folder], check=True)
    for archive in folder.glob("usr/lib/*/*.a"):
        # glibc 2.36 has this function only under its old name.
        subprocess.run(["objcopy", "--redefine-sym=__isoc23_strtol=strtol", archive], check=True)
    return folder / "usr"


def package(folder, targets, headers=None, links=(), more=""):
    """A Bazel package whose targets all give these headers (below `include`) and these linker options."""
    attributes = f'hdrs = glob(["include/**"]), includes = ["include", "."], linkopts = {list(links)}'
    rules = "".join(f'cc_library(name = "{name}", {attributes})\n' for name in targets)
    write_tree(
        folder, {"WORKSPACE": "", "BUILD": f'package(default_visibility = ["//visibility:public"])\n{rules}{more}'}
    )
    for name, target in (headers or {}).items():
        link = folder / "include" / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)


def write_repositories(folder, tree, usr, flatbuffers):
    def archives(pattern):
        return ["-Wl,--start-group," + ",".join(map(str, usr.glob(f"lib/*/{pattern}"))) + ",--end-group"]

    package(folder / "arm_neon_2_x86_sse", ["arm_neon_2_x86_sse"])
    package(folder / "farmhash_archive", ["farmhash"], links=["-lfarmhash"])
    package(folder / "pthreadpool", ["pthreadpool"], links=["-lpthreadpool"])
    package(folder / "fft2d", ["fft2d"], links=archives("libfft2d_fftsg*.a"))
    package(
        folder / "cpuinfo",
        ["cpuinfo_with_unstripped_include_path"],
        {"cpuinfo.h": "/usr/include/cpuinfo.h"},
        ["-lcpuinfo"],
    )
    package(folder / "eigen_archive", ["eigen3_internal"], {"": "/usr/include/eigen3"})
    package(folder / "gemmlowp", ["gemmlowp", "fixedpoint"], {"": "/usr/include/gemmlowp"})
    package(folder / "python", ["python_headers"], {"": "/usr/include/python3.11"})
    package(folder / "pypi_numpy", ["numpy_headers"], {"": "/usr/lib/python3/dist-packages/numpy/core/include"})

    package(folder / "ruy", ["all_of_ruy"], {"ruy": usr / "include/ruy"}, [*archives("libruy*.a"), "-lcpuinfo"])
    alias = 'alias(name = "{}", actual = "//:all_of_ruy", visibility = ["//visibility:public"])\n'.format
    write_tree(
        folder / "ruy", {"ruy/BUILD": "".join(map(alias, RUY_TARGETS)), "ruy/profiler/BUILD": alias("instrumentation")}
    )

    tools = 'sh_binary(name = "flatc", srcs = ["run_flatc"])\npy_library(name = "runtime_py")\n'
    headers, library = {"flatbuffers": flatbuffers / "include/flatbuffers"}, f"{flatbuffers}/lib/libflatbuffers.a"
    package(folder / "flatbuffers", ["flatbuffers", "runtime_cc"], headers, [library], tools)
    shutil.copy(tree / "third_party/flatbuffers/build_defs.bzl", folder / "flatbuffers")
    script(folder / "flatbuffers/run_flatc", f'exec {flatbuffers}/bin/flatc "$@"')


def script(path, text):
    write_tree(path.parent, {path.name: f"#!/bin/sh\n{text}\n"})
    path.chmod(0o755)


def write_bazel(file, prefix):
    """conda's own launcher splits arguments at spaces, and its files must be dated in the future."""
    (install,) = prefix.glob("share/bazel/install/*")
    subprocess.run(["find", install, "-type", "f", "-exec", "touch", "-d", "+10 years", "{}", "+"], check=True)
    base = f'[ "$*" = --version ] || set -- --install_base={install} "$@"'
    script(file, f'{base}\nJAVA_HOME={prefix}/lib/jvm exec {prefix}/bin/bazel-real "$@"')


def cmake_settings(usr, flatbuffers):
    # Debian 12's package files for cpuinfo name a wrong folder, and the wheel uses nothing of ml_dtypes.
    for name, target, link in (("cpuinfo", "cpuinfo::cpuinfo", "-lcpuinfo"), ("ml_dtypes", "ml_dtypes", "-lm")):
        text = f"if(NOT TARGET {target})\nadd_library({target} INTERFACE IMPORTED)\n"
        text += f"target_link_libraries({target} INTERFACE {link})\nendif()\n"
        write_tree(usr / "lib/cmake" / name, {f"{name}-config.cmake": text})
    for file in usr.glob("lib/*/cmake/fft2d/*.cmake"):
        file.write_text(file.read_text().replace('"/usr/', f'"{usr}/'))
    lines = [f'set({name} {value} CACHE BOOL "")' for name, value in CMAKE_SWITCHES.items()]
    return "\n".join([f"list(APPEND CMAKE_PREFIX_PATH {usr} {flatbuffers})", *lines, ""])


def make_bed(bed):
    tree = unpack_tensorflow(bed)
    usr = unpack_newer_packages(bed / "debian")
    # The tree's generated headers accept only this version.
    flatbuffers = conda_prefix(bed / "flatbuffers", "flatbuffers=23.5.26")
    write_bazel(bed / "bin/bazel", conda_prefix(bed / "bazel", "bazel=6"))
    shutil.rmtree(bed / "repositories", ignore_errors=True)
    write_repositories(bed / "repositories", tree, usr, flatbuffers)
    rc = offline_bazelrc(bed / "repositories", "com_googlesource_code_re2 double_conversion nsync pybind11 snappy")
    (bed / "offline.cmake").write_text(cmake_settings(usr, flatbuffers))
    (bed / "offline.bazelrc").write_text(rc.read_text() + "build --define=tflite_with_xnnpack=false\n")


if __name__ == "__main__":
    make_bed(Path(sys.argv[1]).resolve())
