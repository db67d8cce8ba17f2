"""Lets Bazel load TensorFlow 2.14.1 with no download: enough to build a library that has no outside dependency.

Three repositories come from Debian's packages. For the others that the tree loads, macros that do nothing will do.
"""

import shutil
import subprocess

from flaky_server import write_tree
from support import sid_apt

FROM_DEBIAN = {"bazel_skylib": "tools/skylib", "rules_cc": "rules/cc", "rules_java": "rules/java"}
IDLE_MACROS = """
bazel_toolchains//repositories:repositories.bzl repositories
build_bazel_apple_support//lib:repositories.bzl apple_support_dependencies
build_bazel_rules_android//android:rules.bzl aar_import android_binary android_library
build_bazel_rules_apple//apple:repositories.bzl apple_rules_dependencies
build_bazel_rules_swift//swift:repositories.bzl swift_rules_dependencies
com_google_benchmark//:bazel/benchmark_deps.bzl benchmark_deps
com_google_googleapis//:repository_rules.bzl switched_rules_by_language
io_bazel_rules_closure//closure:defs.bzl closure_repositories filegroup_external
llvm-raw//utils/bazel:configure.bzl llvm_configure
pypi//:requirements.bzl install_deps
rules_cuda//cuda:dependencies.bzl rules_cuda_dependencies
rules_foreign_cc//foreign_cc:repositories.bzl rules_foreign_cc_dependencies
rules_jvm_external//:defs.bzl maven_install
rules_pkg//:deps.bzl rules_pkg_dependencies
rules_python//python:pip.bzl package_annotation pip_parse
rules_python//python:repositories.bzl python_register_toolchains
tf_runtime//:dependencies.bzl tfrt_dependencies
"""
# For these the tree has build files of its own that download nothing.
SYSTEM_LIBRARIES = "com_github_grpc_grpc com_google_absl com_google_protobuf flatbuffers zlib"


def conda_prefix(folder, package):
    create = "micromamba create --yes --quiet --override-channels --channel conda-forge --prefix"
    if not folder.exists():
        subprocess.run([*create.split(), folder, package], check=True)
    return folder


def unpack_tensorflow(folder, left_out=()):
    """2.14.1 from Debian's archive, as `tensorflow` in the folder."""
    downloads, tree = folder / "source-lists", folder / "tensorflow"
    fetch = [*sid_apt(downloads, "deb-src"), "source", "--download-only", "--tar-only", "tensorflow"]
    subprocess.run(fetch, cwd=downloads, check=True)
    tree.mkdir(exist_ok=True)
    unpack = ["tar", "-xf", downloads / "tensorflow_2.14.1+dfsg.orig.tar.xz", "--strip-components=1", "--no-same-owner"]
    subprocess.run([*unpack, *(f"--exclude={pattern}" for pattern in left_out)], cwd=tree, check=True)
    return tree


def offline_bazelrc(folder, more_system_libraries=""):
    """Each folder that is in `folder` already takes the place of a repository too."""
    for name, place in FROM_DEBIAN.items():
        write_tree(shutil.copytree(f"/usr/share/bazel/{place}", folder / name), {"WORKSPACE": ""})
    for label, *macros in map(str.split, IDLE_MACROS.strip().splitlines()):
        name, package, file = label.replace("//", ":").split(":")
        text = "".join(f"def {macro}(*arguments, **named):\n    pass\n" for macro in macros)
        write_tree(write_tree(folder / name, {"WORKSPACE": ""}) / package, {"BUILD": "", file: text})
    write_tree(folder / "python", {"WORKSPACE": "", "defs.bzl": 'interpreter = "/usr/bin/python3"'})
    (folder / "python/BUILD").touch()
    lines = [f"--override_repository={repository.name}={repository}" for repository in folder.iterdir()]
    lines += [
        "--experimental_repository_disable_download",
        f"--repo_env=TF_SYSTEM_LIBS={','.join(SYSTEM_LIBRARIES.split() + more_system_libraries.split())}",
    ]
    return write_tree(folder, {"bazelrc": "".join(f"common {line}\n" for line in lines)}) / "bazelrc"
