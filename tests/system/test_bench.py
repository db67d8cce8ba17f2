"""bench's rounds and judgement, on environments that tell made times. test_real.py has it run real TensorFlow."""

import json
import subprocess
import sys

import pytest
from support import ROOT, STAND_IN_DRIVER, errors, timed_environment


def bench(user, *names, options=("--rounds", 3), **more):
    return user.json("bench", *(f"--env={name}" for name in names), *options, **more)


def verdicts(report):
    return [result["comparison"]["verdict"] for result in report["results"] if result["comparison"]]


def test_one_environment_has_its_import_and_first_run_apart(user):
    timed_environment(user.work / ".venv", times=[10, 50, 20])
    report = user.json("bench")
    (environment,), (full, half) = report["environments"], report["results"]
    assert (report["rounds"], environment["import_ms"], environment["version"]) == (3, 4000, "2.21.0")
    assert (full["rounds_ms"], full["median_ms"], full["first_run_ms"], full["gflops"]) == ([10, 50, 20], 20, 900, 100)
    assert (full["comparison"], full["gpu_load"], half["precision"]) == (None, None, "bfloat16")


def test_runs_are_interleaved_and_each_is_held_to_the_first(user):
    for name, times in {"a": [20, 40, 30], "b": [10, 20.2, 14.9], "c": [21, 38, 30]}.items():
        timed_environment(user.work / name, times=times, half=False)
    report = bench(user, "a", "b", "c")
    assert "".join((user.work / "turns").read_text().split()) == "abcbcacab"
    assert verdicts(report) == ["faster", "no measurable difference"]
    comparison = report["results"][1]["comparison"]
    assert 1.9 < comparison["interval"][0] < comparison["speedup"] < comparison["interval"][1] < 2.1
    said = user.run("bench", "--env", "b", "--env", "a", "--rounds", 3).stdout
    assert "slower: 0.50 times A's speed" in said and "The outputs agree." in said


def test_one_round_gives_no_verdict_and_a_wide_interval_is_pointed_out(user):
    timed_environment(user.work / "a", times=[10], half=False)
    timed_environment(user.work / "b", times=[2, 30, 9], half=False)
    assert verdicts(bench(user, "a", "b", options=("--rounds", 1))) == ["unknown"]
    assert "too wide to show" in user.run("bench", "--env", "a", "--env", "b", "--rounds", 3).stdout


def test_a_gain_in_half_precision_shows_on_each_gpu_with_its_load(user):
    timed_environment(user.work / "old", times=[20], gpus=2, half=False)
    for name in ("new", "newer"):
        timed_environment(user.work / name, times=[10], gpus=2)
    report = bench(user, "old", "new", "newer", LD_LIBRARY_PATH=STAND_IN_DRIVER)
    assert [case["device"] for case in report["environments"][0]["unsupported"]] == ["CPU:0", "GPU:0", "GPU:1"]
    *_, full, first_half, half = report["results"]
    assert (full["device"], full["precision"], full["comparison"]["verdict"]) == ("GPU:1", "float32", "faster")
    assert (first_half["comparison"], half["comparison"]["baseline_index"]) == (None, 1)
    assert (half["precision"], half["gpu_load"], half["gpu_memory_mb"]) == ("float16", 97, 812)
    assert "97%" in user.run("bench", "--env", "new", LD_LIBRARY_PATH=STAND_IN_DRIVER).stdout
    on_cpu = bench(user, "new", options=["--cpu"], LD_LIBRARY_PATH=STAND_IN_DRIVER)
    assert {result["device"] for result in on_cpu["results"]} == {"CPU:0"}


def test_a_build_for_the_cpu_is_timed_and_is_an_error_only_when_a_gpu_was_asked_for(user):
    timed_environment(user.work / "a")
    report = bench(user, "a", LD_LIBRARY_PATH=STAND_IN_DRIVER)
    assert [(finding["cause"], finding["severity"]) for finding in report["findings"]] == [("no-gpu-build", "note")]
    assert errors(bench(user, "a", options=["--gpu"], status=1, LD_LIBRARY_PATH=STAND_IN_DRIVER)) == ["no-gpu-build"]


@pytest.mark.parametrize(("outputs", "words"), [(["3", "4.5"], "9% apart"), (["3", "nan"], "not finite")])
def test_a_fast_environment_with_wrong_numbers_is_an_error(user, outputs, words):
    timed_environment(user.work / "a", outputs=["3", "4"], half=False)
    timed_environment(user.work / "b", outputs=outputs, half=False)
    report = bench(user, "a", "b", status=1)
    assert errors(report) == ["wrong-result"] and words in report["findings"][0]["summary"]
    assert report["results"][1]["comparison"]["outputs_agree"] is False


def test_a_crash_is_named_and_the_others_go_on(user):
    timed_environment(user.work / "a")
    timed_environment(user.work / "b", crash=1)
    report = bench(user, "a", "b", status=1)
    assert errors(report) == ["cpu-isa"]
    assert report["findings"][0]["summary"].startswith("in B, matmul in float32 on CPU:0")
    assert [len(result["rounds_ms"]) for result in report["results"][:2]] == [3, 1]


def test_a_crash_in_bfloat16_is_one_warning_and_the_rest_is_timed(user):
    timed_environment(user.work / "a", half="traps", gpus=1)
    report = bench(user, "a", LD_LIBRARY_PATH=STAND_IN_DRIVER)
    (finding,) = report["findings"]
    assert (finding["severity"], finding["cause"]) == ("warning", "unknown")
    assert "matmul in bfloat16 on CPU:0" in finding["summary"]
    timed = [(result["device"], result["precision"], len(result["rounds_ms"])) for result in report["results"]]
    assert timed == [("CPU:0", "float32", 3), ("GPU:0", "float32", 3), ("GPU:0", "float16", 3)]


def test_a_failure_after_the_last_workload_is_not_laid_on_bfloat16(user):
    timed_environment(user.work / "a")
    python = user.work / "a/bin/python"
    python.write_text(python.read_text().replace("exec ", "") + "\nexit 3\n")
    report = bench(user, "a", status=1)
    assert len(errors(report)) == 1 and "left out" not in str(report["findings"])


def test_what_cannot_be_timed_is_named(user):
    timed_environment(user.work / "a")
    assert errors(bench(user, "a", "gone", status=2)) == ["bad-input"]
    assert "at most 26" in bench(user, *["a"] * 27, status=2)["findings"][0]["summary"]
    assert not (user.work / "turns").exists()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", user.work / "empty"], check=True)
    assert errors(bench(user, "empty", status=1)) == ["wrong-environment"]


@pytest.mark.parametrize(
    ("bus", "variables", "figures"),
    [
        ("0000:02:00.0", {}, {"gpu_load": 70, "gpu_memory_mb": 300}),
        ("0000:09:00.0", {}, {}),
        ("0000:02:00.0", {"STAND_IN_NVML_INIT": "9"}, {}),
    ],
)
def test_a_gpu_is_watched_by_its_address_as_far_as_the_driver_tells(bus, variables, figures):
    read = f"import bench_gpu, json; print(json.dumps(bench_gpu.GpuWatch({bus!r}).read()))"
    variables = {"LD_LIBRARY_PATH": str(STAND_IN_DRIVER), "STAND_IN_GPUS": "one:8.9;two:7.5", **variables}
    said = subprocess.check_output([sys.executable, "-B", "-c", read], cwd=ROOT / "data/python", env=variables)
    assert json.loads(said) == figures
