"""verify's judgement, on faults of a stand-in TensorFlow."""

import shutil
from pathlib import Path

import pytest
from support import STAND_IN_DRIVER, errors, wait_for


@pytest.fixture
def installed(user):
    user.json("install", "--yes")
    return user


@pytest.mark.parametrize(
    ("fault", "cause", "words"),
    [
        ("wrong", "wrong-result", "a convolution on CPU:0 gave wrong numbers"),
        ("keras", "wrong-result", "saving and loading a Keras model on CPU:0 gave wrong numbers"),
        ("data", "wrong-result", "tf.data"),
        ("function", "wrong-result", "tf.function"),
        ("summary", "wrong-result", "tf.summary"),
        ("xla", "wrong-result", "XLA"),
        ("illegal", "cpu-isa", "importing TensorFlow used an instruction"),
        ("import-error", "package-conflict", "protobuf"),
    ],
)
def test_names_the_fault_and_where_it_struck(installed, fault, cause, words):
    report = installed.json("verify", status=1, STAND_IN_FAULT=fault)
    assert (errors(report), report["verified"]) == ([cause], False)
    assert words in report["findings"][0]["summary"]


def test_what_stops_only_some_programs_is_a_warning_and_is_not_listed_as_passed(installed):
    shutil.rmtree(next(installed.work.glob(".venv/lib/*/site-packages/tensorboard")))
    report = installed.json("verify", STAND_IN_FAULT="no-ptxas")
    told = {finding["cause"]: finding["summary"] for finding in report["findings"] if finding["severity"] == "warning"}
    assert "needs tensorboard" in told["package-conflict"] and "XLA" in told["cuda-tools-missing"]
    assert [check["name"] for check in report["checks"]][4:] == ["keras", "data", "function"]


def test_a_hang_is_ended_with_all_that_it_started(installed):
    pid_file = installed.home / "pid"
    report = installed.json("verify", "--timeout", 3, status=1, STAND_IN_FAULT="hang", STAND_IN_PID_FILE=pid_file)
    assert errors(report) == ["timeout"]
    assert report["findings"][0]["summary"].startswith("a convolution on CPU:0")
    status = Path("/proc", pid_file.read_text(), "cmdline")
    wait_for(lambda: not status.exists() or not status.read_bytes())


def test_a_folder_here_cannot_shadow_but_pythonpath_is_caught(installed):
    shutil.copytree(next(installed.work.glob(".venv/lib/*/site-packages/tensorflow")), installed.work / "tensorflow")
    assert ".venv" in installed.json("verify")["location"]
    assert errors(installed.json("verify", status=1, PYTHONPATH=installed.work)) == ["shadowed-import"]


def test_tells_a_missing_package_from_a_missing_python(installed):
    shutil.rmtree(next(installed.work.glob(".venv/lib/*/site-packages/tensorflow")))
    assert errors(installed.json("verify", status=1)) == ["wrong-environment"]
    shutil.rmtree(installed.work / ".venv/bin")
    assert errors(installed.json("verify", status=1)) == ["broken-install"]


def test_an_unused_gpu_is_an_error_only_where_one_was_expected(installed):
    with_gpu = {"LD_LIBRARY_PATH": STAND_IN_DRIVER, "STAND_IN_FAULT": "cpu-build"}
    assert installed.json("verify", **with_gpu)["findings"] == []
    assert errors(installed.json("verify", "--gpu", status=1, **with_gpu)) == ["no-gpu-build"]
    shutil.rmtree(installed.work / ".venv/.tensorup")
    assert [(f["cause"], f["severity"]) for f in installed.json("verify", **with_gpu)["findings"]] == [
        ("no-gpu-build", "warning")
    ]


def test_says_when_a_variable_hides_the_gpu(installed):
    report = installed.json("verify", "--gpu", status=1, LD_LIBRARY_PATH=STAND_IN_DRIVER, CUDA_VISIBLE_DEVICES="")
    assert "CUDA_VISIBLE_DEVICES" in report["findings"][0]["summary"]
