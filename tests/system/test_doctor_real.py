"""Real environments, broken for real. Each case shows first that TensorFlow fails, and then that doctor says why."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import SEES_GPU, STAND_IN_DRIVER, errors

pytestmark = pytest.mark.real
DRIVER = {"LD_LIBRARY_PATH": STAND_IN_DRIVER}


class Patient:
    """A copy of an environment, made of hard links: a file may be replaced or removed, but not written into."""

    def __init__(self, person, original):
        self.person, self.env = person, person.work / ".venv"
        subprocess.run(["cp", "-al", original, self.env], check=True)
        self.python = self.env / "bin/python"
        [self.site] = self.env.glob("lib/python*/site-packages")

    def remove(self, *patterns):
        for pattern in patterns:
            paths = list(self.site.glob(pattern))
            assert paths, pattern
            subprocess.run(["rm", "-r", *paths], check=True)

    def pip(self, *arguments):
        command = [Path(sys.executable).parent / "uv", "pip", "install", "-q", "--python", self.python, *arguments]
        subprocess.run(command, env=self.person.variables, check=True)

    def run(self, code, before=(), **variables):
        variables = {**self.person.variables, **{name: str(value) for name, value in variables.items()}}
        command = [*before, self.python, "-c", code]
        return subprocess.run(command, cwd=self.person.work, env=variables, capture_output=True, text=True, timeout=600)

    def check(self, cause, symptom, code="import tensorflow; tensorflow.constant", severity="error", **options):
        done = self.run(code, **options)
        assert done.returncode != 0 and symptom in f"{done.stderr} status {done.returncode}", done.stderr
        finding = self.person.json("doctor", "--env", self.env, status=int(severity == "error"), **options)["findings"][
            0
        ]
        assert (finding["cause"], finding["severity"]) == (cause, severity), finding
        assert finding["fix"]
        # From the output alone, explain may know less than doctor, but must not be sure of anything else.
        told = json.loads(self.person.run("explain", "--json", answer=done.stderr).stdout)
        assert told["findings"][0]["cause"] in (cause, "unknown", "harmless") or cause in told["candidates"], told
        return " ".join([finding["summary"], *(line["text"] for line in finding["evidence"])])

    def fix(self):
        report = self.person.json("doctor", "--fix", "--yes", "--cpu")
        assert report["repaired"] and self.run("import tensorflow; tensorflow.constant(1)").returncode == 0


def original(new_person, folder, *request, code, **variables):
    person = new_person(folder)
    person.json("install", "--yes", "--no-verify", *request, **variables)
    healthy = Patient.__new__(Patient)
    healthy.person, healthy.python = person, person.work / ".venv/bin/python"
    assert healthy.run(code, **variables).returncode == 0
    assert person.json("doctor", "--env", ".venv", **variables)["findings"] == []
    yield person.work / ".venv"
    shutil.rmtree(person.work)


@pytest.fixture(scope="module")
def newest_original(new_person, tmp_path_factory):
    yield from original(new_person, tmp_path_factory.mktemp("newest"), code=SEES_GPU, **DRIVER)


@pytest.fixture(scope="module")
def old_original(new_person, tmp_path_factory):
    yield from original(new_person, tmp_path_factory.mktemp("old"), "--cpu", "--tf", "2.8.0", code="import tensorflow")


@pytest.fixture
def newest(person, newest_original):
    """2.22 with its CUDA."""
    return Patient(person, newest_original)


@pytest.fixture
def old(person, old_original):
    """2.8.0 for the CPU."""
    return Patient(person, old_original)


@pytest.mark.parametrize(
    ("removed", "cause", "library"),
    [
        ("nvidia/cufft", "cuda-library-missing", "libcufft.so.11"),
        ("nvidia/cublas", "cuda-library-missing", "libcublas.so.12"),
        ("nvidia/nvjitlink", "cuda-library-missing", "libnvJitLink.so.12"),
    ],
)
def test_a_cuda_library_out_of_reach(newest, removed, cause, library):
    newest.remove(removed)
    assert library in newest.check(cause, "Cannot dlopen some GPU libraries", SEES_GPU, **DRIVER)


@pytest.mark.parametrize(
    ("variables", "cause", "symptom"),
    [
        ({}, "driver-missing", "no GPU"),
        ({**DRIVER, "CUDA_VISIBLE_DEVICES": "-1"}, "driver-missing", "no GPU"),
        ({**DRIVER, "STAND_IN_GPUS": "Tesla K80:3.7"}, "gpu-arch", "not built with CUDA kernel binaries"),
        ({**DRIVER, "STAND_IN_NVML_INIT": 18, "STAND_IN_INIT": 803}, "driver-mismatch", "SYSTEM_DRIVER_MISMATCH"),
        (
            {**DRIVER, "STAND_IN_DRIVER": "470.256.02", "STAND_IN_CUDA": 11040},
            "driver-too-old",
            "driver version is insufficient",
        ),
    ],
)
def test_a_driver_or_gpu_that_does_not_serve(newest, variables, cause, symptom):
    newest.check(cause, symptom, SEES_GPU + "; tf.constant(1.0) + 1", **variables)


def test_library_resolution_agrees_with_ldd(newest):
    listed = subprocess.check_output(
        ["ldd", newest.site / "tensorflow/python/_pywrap_tensorflow_internal.so"], text=True
    )
    by_ldd = {os.path.realpath(line.split()[2]) for line in listed.splitlines() if "=>" in line}
    by_doctor = {library["path"] for library in newest.person.json("doctor", "--cpu")["libraries"]}
    assert len(by_ldd) > 8 and by_ldd <= by_doctor


@pytest.mark.parametrize(
    ("removed", "symptom"),
    [
        ("tensorflow/libtensorflow_framework.so.2", "libtensorflow_framework.so.2"),
        ("numpy*", "No module named 'numpy'"),
    ],
)
def test_lost_files_are_named_and_put_back(old, removed, symptom):
    old.remove(removed)
    old.check("broken-install", symptom)
    old.fix()


def test_a_lost_module(old):
    old.remove("tensorflow/python/framework/dtypes.py")
    assert "dtypes.py is missing" in old.check("broken-install", "dtypes")


def test_a_loss_is_an_error_only_if_the_import_meets_it(old):
    old.remove("tensorflow/python/tools/saved_model_cli.py", "grpc*")
    assert old.run("import tensorflow").returncode == 0
    assert errors(old.person.json("doctor")) == []
    old.remove("opt_einsum*")
    assert "opt-einsum" in old.check("broken-install", "No module named 'opt_einsum'")


@pytest.mark.core
def test_a_library_cut_short(old):
    library = old.site / "tensorflow/libtensorflow_framework.so.2"
    start = library.read_bytes()[: 1 << 20]
    library.unlink()
    library.write_bytes(start)
    assert "ends inside" in old.check("broken-install", "status -7")


def test_an_old_libstdcxx_that_wins(newest, tmp_path):
    (tmp_path / "versions").write_text("GLIBCXX_3.4 { local: *; };")
    options = [f"-Wl,--version-script={tmp_path}/versions", "-Wl,-soname,libstdc++.so.6"]
    subprocess.run(["gcc", "-shared", "-xc", os.devnull, *options, "-o", tmp_path / "libstdc++.so.6"], check=True)
    # It would stop this build of tensorup too, so the environment's Python alone gets it.
    shutil.copy(tmp_path / "libstdc++.so.6", newest.site / "tensorflow")
    newest.remove("_tensorup_cuda.pth", "numpy/_core/_multiarray_umath*")
    code = f"import ctypes; ctypes.CDLL('{newest.site}/tensorflow/python/_pywrap_tensorflow_internal.so')"
    assert "version `" in newest.run(code).stderr
    finding = newest.person.json("doctor", "--cpu", "--env", newest.env, status=1)["findings"][0]
    assert finding["cause"] == "system-library" and "would work, but it comes later" in finding["evidence"][-1]["text"]


@pytest.mark.parametrize(
    ("file", "variables", "symptom"),
    [
        ("tensorflow.py", {}, "has no attribute 'constant'"),
        ("tensorflow/__init__.py", {}, "has no attribute 'constant'"),
        ("numpy.py", {}, "numpy"),
        ("lib/random.py", {"PYTHONPATH": "lib"}, "random"),
        ("lib/tensorflow/__init__.py", {"PYTHONPATH": "lib"}, "has no attribute 'constant'"),
    ],
)
def test_a_file_that_shadows_a_module(old, file, variables, symptom):
    path = old.person.work / file
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    assert str(path).removesuffix("/__init__.py") in old.check("shadowed-import", symptom, **variables)


@pytest.mark.parametrize(
    ("wrong", "symptom"), [("numpy>=2", "NumPy 1.x"), ("protobuf==5.29.5", "Descriptors cannot be created directly")]
)
@pytest.mark.core
def test_an_undeclared_conflict_is_named_and_fixed(old, wrong, symptom):
    old.pip(wrong)
    assert wrong[:5] in old.check("package-conflict", symptom)
    old.fix()


def test_protobuf_5_is_no_error_where_it_works(old):
    old.pip("protobuf==5.29.5")
    variables = {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"}
    assert old.run("import tensorflow", **variables).returncode == 0
    assert errors(old.person.json("doctor", **variables)) == []


def test_too_old_a_protobuf(newest):
    newest.pip("protobuf==5.29.5")
    newest.check("package-conflict", "Protobuf Gencode/Runtime", **DRIVER)


def test_keras_3_beside_an_old_release(old):
    old.pip("--no-deps", "keras>=3")
    old.check("package-conflict", "keras", "import tensorflow as tf; tf.keras.Sequential", severity="warning")


def test_two_packages_over_each_other(old):
    old.pip("tensorflow==2.21.0")
    assert "over each other" in old.check("broken-install", "undefined symbol")
    old.fix()


def test_a_cpu_without_avx(old):
    load = f"import ctypes; ctypes.CDLL('{old.site}/tensorflow/python/_pywrap_tensorflow_internal.so')"
    old.check("cpu-isa", "status -", load, before=[shutil.which("qemu-x86_64"), "-cpu", "Nehalem"])


def test_packages_copied_under_another_python(newest, old_original):
    newest.remove("*")
    subprocess.run(["cp", "-alT", old_original / "lib/python3.10/site-packages", newest.site], check=True)
    newest.check("python-version", "Error")


def test_the_wrong_interpreter(newest):
    newest.remove("tensorflow*")
    newest.check("wrong-environment", "No module named 'tensorflow'")


def test_a_stray_pythonhome(newest):
    newest.check("wrong-environment", "encodings", PYTHONHOME="/nowhere")
