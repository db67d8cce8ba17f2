"""From a machine with a network, by a bundle, to a verified TensorFlow on one with none. Bazel is a stand-in."""

import shutil

import pytest
from flaky_server import write_tree
from small_tensorflow import PIP_PACKAGE, checkout_files
from support import errors, stand_in_wheel, wheel
from test_fetch import mirrored, publish_bazel, with_pip
from test_fetch_network import server  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def bundling(server):
    """The command, with a server that has the Bazel of the stand-in."""
    publish_bazel(server, "7.4.1")
    return ["fetch", "--checkout", "tensorflow", "--no-ask", "--bundle", "all.tar", *mirrored(server)]


def online(someone, index, *arguments, **options):
    """With pip, and a cache that the far machine does not see."""
    before = dict(someone.variables)
    with_pip(someone, index)
    someone.variables["PATH"] += ":" + before["PATH"]
    report = someone.json(*arguments, TENSORUP_CACHE=someone.home / "elsewhere", **options)
    someone.variables = before
    index.requests.clear()
    return report


def publish(index, *packages):
    for package in packages:
        index.add(*wheel(*package.split("=="), {}))


def wheels_of(report):
    return {"==".join(item["name"].split("-")[:2]) for item in report["wheels"]}


def pythons(*versions):
    return [{"version": version, "bits": 64, "path": f"/far/python{version}"} for version in versions]


def test_a_wheel_is_installed(user, index):
    index.add(*stand_in_wheel("tensorflow-cpu", "2.22.1", "Requires-Dist: keras\n"))
    publish(index, "keras==3.0", "numpy==2.1")
    assert errors(user.json("install", "--yes", "--offline", status=1))
    assert not index.requests

    user.json("plan", "--export", "wanted.txt")
    online(user, index, "fetch", "-r", "wanted.txt", "--bundle", "all.tar")
    user.json("fetch", "--from-bundle", "all.tar")
    assert user.json("install", "--yes", "--offline")["verified"]
    assert not index.requests


def test_a_build_finds_its_own_packages_and_those_of_its_wheel(builder, index, bundling):
    write_tree(builder.checkout, {f"{PIP_PACKAGE}/build_pip_package.py": "patchelf"})
    for name, folder in [("tensorflow", builder.tools.folder), ("tensorflow-cpu", None)]:
        file, data = stand_in_wheel(name, "2.20.0", "Requires-Dist: keras\n")
        (folder / file).write_bytes(data) if folder else index.add(file, data)
    publish(index, "keras==3.0", "patchelf==0.17", "numpy==2.1", "wheel==0.45")
    assert online(builder, index, *bundling)["bundle"]

    builder.json("fetch", "--from-bundle", "all.tar")
    assert builder.json(*builder.command, "--offline")["verified"]
    assert not index.requests


def test_an_old_release_gets_its_bounds_for_a_python_that_it_runs_on(builder, index, bundling):
    shutil.rmtree(builder.checkout)
    write_tree(builder.checkout, checkout_files("1.15.5"))
    wanted = {"numpy==1.18.5", "wheel==0.42", "six==1.16", "mock==5.1", "future==1.0"}
    wanted |= {"keras_applications==1.0.8", "keras_preprocessing==1.1.0"}
    publish(index, *wanted, "numpy==1.21.6", "keras_preprocessing==1.1.2")
    index.add(*wheel("numpy", "1.18.9", {}, "Requires-Python: >=3.8\n"))
    command = [*bundling, "--bazel", builder.programs / "bazel", "--machine"]

    report = online(builder, index, *command, builder.machine(pythons=pythons("3.12.1", "3.7.9")))
    assert wheels_of(report) == wanted | {"setuptools==80"}
    assert report["bundle"] and "--repo_env=TF_PYTHON_VERSION=3.7" in report["bazel_flags"]
    (warning,) = [finding for finding in report["findings"] if finding["cause"] == "download-failed"]
    assert (warning["severity"], "--no-verify" in str(warning["fix"])) == ("warning", True)
    assert "python-version" not in [finding["cause"] for finding in report["findings"]]

    report = online(builder, index, *command, builder.machine(pythons=pythons("3.12.1")))
    assert any("needs Python 3.7, which is not on that machine" in finding["summary"] for finding in report["findings"])


@pytest.mark.parametrize(("asked", "chosen"), [([], "3.12"), (["--python", "3.10"], "3.10")])
def test_a_bundle_is_unpacked_for_the_python_that_it_was_made_for(builder, index, bundling, asked, chosen):
    lock = 'pip_parse(name = "pypi", requirements_lock = "//:requirements_lock_" + VERSION + ".txt")\n'
    rule = 'def _v(ctx):\n    ctx.file("v.bzl", "VERSION = %r" % ctx.os.environ.get("TF_PYTHON_VERSION", "3.9"))\n'
    files = {
        "v.bzl": rule + "version = repository_rule(_v)\n",
        "WORKSPACE": 'load("//:v.bzl", "version")\nversion(name = "v")\nload("@v//:v.bzl", "VERSION")\n'
        + lock.replace("VERSION", 'VERSION.replace(".", "_")'),
    }
    for minor in (9, 10, 12):
        files[f"requirements_lock_3_{minor}.txt"] = f"alpha=={minor}\n"
        publish(index, f"alpha=={minor}")
    write_tree(builder.checkout, files)
    publish(index, "numpy==2.1", "wheel==0.45")
    made = online(builder, index, *bundling, "--machine", builder.machine(pythons=pythons("3.12.1")), *asked)
    assert {name for name in wheels_of(made) if "alpha" in name} == {f"alpha=={chosen[2:]}"}

    unpacked = builder.json("fetch", "--checkout", "tensorflow", "--from-bundle", "all.tar")
    assert f"--repo_env=TF_PYTHON_VERSION={chosen}" in unpacked["bazel_flags"]
