"""Real TensorFlow from the registries, through the user's own settings for them. Needs micromamba on PATH."""

import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, STAND_IN_DRIVER, checks_of, contents, errors

pytestmark = pytest.mark.real


def install(person, *request, **options):
    home = set(person.home.iterdir())
    report = person.json("install", "--yes", *request, **options)
    assert report["verified"]
    assert [check["name"] for check in report["verification"]["checks"]] == checks_of(report["tensorflow"])
    assert set(person.home.iterdir()) == home, "something was written to the home folder"
    assert errors(person.json("doctor")) == []
    return report


@pytest.mark.parametrize(
    ("request_", "version"),
    [
        ([], "2.22.1"),
        (["--tf", "2.10"], "2.10.1"),
        (["--tf", "2.8.0", "--jupyter"], "2.8.0"),
        (["--tf", "1.15"], "1.15.5"),
    ],
)
def test_official_wheels_verify(person, request_, version):
    verification = install(person, "--cpu", *request_)["verification"]
    assert (verification["tensorflow"], verification["jupyter"]) == (version, "--jupyter" in request_)


def test_bench_gets_the_same_numbers_from_1_15_and_the_newest_and_lite(person):
    for name, request in {"old": ["--tf", "1.15"], "new": []}.items():
        person.json("install", "--yes", "--cpu", "--no-verify", "--env", name, *request)
    for uv in (["venv", "lite"], ["pip", "install", "--python", "lite", "tflite-runtime==2.14.0", "numpy<2"]):
        subprocess.run(["uv", *uv], cwd=person.work, env=person.variables, check=True)
    home = contents(person.home)
    report = person.json("bench", "--env", "old", "--env", "new", "--env", "lite", "--rounds", 1, "--cpu")
    assert (report["findings"], contents(person.home)) == ([], home)
    assert [environment["version"] for environment in report["environments"]] == ["1.15.5", "2.22.1", "2.14.0"]
    full = [result for result in report["results"] if result["precision"] == "float32"]
    agreed = [(r["workload"], r["env_index"]) for r in full if r["comparison"] and r["comparison"]["outputs_agree"]]
    assert agreed == [("matmul", 1), ("matmul", 2), ("conv-training", 1), ("attention", 1), ("attention", 2)]
    assert full[-1]["workload"] == "conv-inference"
    assert "bfloat16" in {result["precision"] for result in report["results"] if result["env_index"] == 1}


def test_bench_leaves_out_a_kernel_that_only_onednn_has(person):
    person.json("install", "--yes", "--cpu", "--no-verify", "--tf", "2.10")
    report = person.json("bench", "--rounds", 1, "--cpu", TF_ENABLE_ONEDNN_OPTS=0)
    assert report["findings"] == [] and "conv-training" in str(report["environments"][0]["unsupported"])


def test_a_release_newer_than_the_catalog_verifies(person):
    (person.work / "wheels.toml").write_text(re.sub(r'.*"2\.22\..*', "", (ROOT / "data/wheels.toml").read_text()))
    report = install(person, "--cpu", "--tf", "2.22", "--catalog", ".")
    assert report["verification"]["tensorflow"].startswith("2.22.")
    assert "not in the catalog" in report["findings"][0]["summary"]


@pytest.mark.core
def test_a_2019_project_runs(person):
    (person.work / "requirements.txt").write_text("tensorflow-gpu==1.13.1\nKeras\nnumpy==1.16.2\n")
    assert install(person, "--cpu", "-r", "requirements.txt")["verification"]["tensorflow"] == "1.13.1"


def test_a_cpu_without_avx_gets_conda_forge(person):
    report = install(person, "--cpu", before=[shutil.which("qemu-x86_64"), "-cpu", "Nehalem"])
    assert (report["route"], report["verification"]["tensorflow"]) == ("conda", report["tensorflow"])
    assert not person.json("install", "--cpu", before=[shutil.which("qemu-x86_64"), "-cpu", "Nehalem"])["changed"]


def test_a_machine_with_no_python_and_no_tools(person, index):
    """The real programs, served from loopback as their makers' releases would serve them."""
    text = re.sub(r"member = .*", "", (ROOT / "data/installers.toml").read_text())
    for name, program in {
        "uv": Path(sys.executable).parent / "uv",
        "micromamba": person.programs / "micromamba",
    }.items():
        data = program.read_bytes()
        download = f'url = "{index.add(name, data)}"\nsha256 = "{hashlib.sha256(data).hexdigest()}"'
        text = re.sub(rf'url = ".*/{name}-[^/"]*"\nsha256 = .*', download, text)
    (person.work / "installers.toml").write_text(text)
    (person.programs / "micromamba").unlink()
    cache = person.work / "cache"
    assert install(person, "--cpu", "--catalog", ".", PATH=person.programs, TENSORUP_CACHE=cache)["python_path"] is None
    assert sorted(path.name for path in (cache / "tools").iterdir()) == ["micromamba", "uv"]


def test_and_cuda_loads_every_library_under_a_stand_in_driver(person):
    """No operation runs on that driver, so the verification has to fail; what counts is how far it gets."""
    report = person.json("install", "--yes", status=1, LD_LIBRARY_PATH=STAND_IN_DRIVER)
    verification = report["verification"]
    assert (report["tensorflow"], report["gpu"], report["installed"], verification["gpus"]) == ("2.22.1", True, True, 1)
    loaded = [Path(path) for path in verification["libraries"] if not path.startswith(str(STAND_IN_DRIVER))]
    assert all(path.is_relative_to(person.work / ".venv") for path in loaded)
    needed = {"cudart", "cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "cudnn", "nvJitLink"}
    assert needed <= {path.name[3:].split(".")[0] for path in loaded}
    assert len(errors(report)) == 1
    assert "GPU:0" in report["findings"][0]["summary"]


def test_condas_mirror_setting_applies(person, index):
    (person.home / ".condarc").write_text(f"channel_alias: {index.address}/mirror\n")
    report = person.json(
        "install", "--yes", "--cpu", "--route", "conda", status=1, TENSORUP_CACHE=person.work / "cache"
    )
    assert errors(report) == ["download-failed"]
    assert any(path.startswith("/mirror/conda-forge/") for path in index.requests)


def test_python_2_code_gets_the_keras_of_its_names(person):
    (person.work / "old.py").write_text("from keras.utils.np_utils import probas_to_classes\nprint 'ran'\n")
    report = person.json("install", "old.py", "--cpu", "--yes", "--as-of", "2017-02-20", "--check", "python old.py")
    assert report["verification"]["python"].startswith("2.7") and report["verification"]["project"]["check"]
