"""inspect on libraries that the compiler here makes, and on real ones from the registries."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import errors, gpu_code

WINDOWS = {"kind": "windows", "version": "10.0.19045", "arch": "x86_64"}
MODULE = "demo/_core.cpython-311-x86_64-linux-gnu.so"
WHEEL = "demo-1.0-cp311-cp311-linux_x86_64.whl"
# A module with this needs glibc 2.25.
NEW_GLIBC = "#include <sys/random.h>\nlong fill(char* to) { return getrandom(to, 1, 0); }"
ARITHMETIC = "".join(f"float f{n}(float* a) {{ return a[0] * a[{n}] + a[1] / a[2]; }}\n" for n in range(80))


def library(path, source="", *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-shared", "-fPIC", "-O1", f"-Wl,-soname,{path.name},--no-as-needed", "-o", path, *options]
    subprocess.run([*command, "-xc", "-"], input=source, text=True, check=True)
    return path


def pack(folder, wheel):
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
    return wheel


def verdict(report):
    return [(finding["severity"], finding["cause"]) for finding in report["findings"]]


def download(folder, *arguments):
    command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:", "-d", folder]
    subprocess.run([*command, *arguments], check=True)
    return next(folder.glob("*.whl"))


def test_a_wheel_and_its_folder_say_the_same(user, tmp_path):
    site = tmp_path / "site"
    outside = library(tmp_path / "libcudart.so.12")
    own = library(site / "demo.libs/libown.so.1", NEW_GLIBC + 'const char* name = "libcuda.so.1";', outside)
    library(site / MODULE, "", own)
    library(site / "demo/libplugin.so")
    (site / "demo/libscript.so").write_text("INPUT(libown.so.1)")
    wheel = pack(site, tmp_path / WHEEL)
    machine = user.gpu_machine()
    packed, unpacked = (user.json("inspect", path, "--machine", machine) for path in (wheel, site))
    assert {**packed, "name": "site", "kind": "folder"} == unpacked
    roles = {binary["path"]: binary["role"] for binary in packed["binaries"]}
    assert roles == {MODULE: "core", "demo.libs/libown.so.1": "core", "demo/libplugin.so": "optional"}
    assert sorted(packed["needs"]) == ["libc.so.6", "libcudart.so.12"]
    facts = [packed[key] for key in ("arch", "python_abi", "glibc", "cuda", "mentions")]
    assert facts == ["x86_64", "cp311", "2.25", "12", ["libcuda.so.1"]]
    assert list(user.work.iterdir()) == []
    assert "libplugin.so" not in user.run("inspect", wheel).stdout
    assert "libplugin.so" in user.run("inspect", wheel, "--verbose").stdout


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (MODULE, [("error", "cpu-isa")]),
        ("demo/_extra.so", [("warning", "cpu-isa")]),
        ("demo/_core_avx.so", []),
        ("demo/libkernels.so", []),
    ],
)
def test_instructions_count_as_far_as_their_library_must_load(user, tmp_path, name, expected):
    ballast = "char ballast[200000] = {1};"
    library(tmp_path / "site" / MODULE, ballast)
    library(tmp_path / "site" / name, ARITHMETIC + (ballast if name == MODULE else ""), "-mavx")
    library(tmp_path / "site/demo/_other.so")
    old_cpu = user.machine(cpu={"features": ["sse4_2"]})
    report = user.json("inspect", tmp_path / "site", "--machine", old_cpu, status=int(name == MODULE))
    assert verdict(report) == expected
    assert report["cpu_requires"] == (["avx"] if name == MODULE else [])


def test_the_system_and_python_are_judged(user, tmp_path):
    library(tmp_path / "site" / MODULE, NEW_GLIBC)
    wheel = pack(tmp_path / "site", tmp_path / WHEEL)
    for changes, expected in [
        ({}, []),
        ({"os": {"kind": "linux", "glibc": "2.17"}}, [("error", "system-library")]),
        ({"os": {"kind": "linux", "glibc": None}}, [("error", "system-library")]),
        ({"os": {"kind": "linux", "arch": "aarch64"}}, [("error", "python-arch")]),
        ({"os": WINDOWS}, [("error", "python-arch")]),
        ({"pythons": [{"version": "3.12.1", "bits": 64}]}, [("warning", "python-version")]),
        ({"pythons": [{"version": "3.11.1", "bits": 32}]}, [("warning", "python-arch")]),
    ]:
        status = int(any(severity == "error" for severity, _ in expected))
        assert verdict(user.json("inspect", wheel, "--machine", user.machine(**changes), status=status)) == expected


@pytest.mark.parametrize("version", ["GLIBCXX_3.4.99", "CXXABI_1.3.99"])
def test_libstdcxx_is_held_against_the_machines(user, tmp_path, version):
    (tmp_path / "versions").write_text(f"{version} {{ global: late; }};")
    later = library(tmp_path / "lib/libstdc++.so.6", "void late(void) {}", f"-Wl,--version-script={tmp_path}/versions")
    source = "void late(void); void use(void) { late(); }"
    for options, loads in [([], False), (["-Wl,-rpath,$ORIGIN/../lib"], True)]:
        file = library(tmp_path / "site/libuser.so", source, later, *options)
        done = subprocess.run([sys.executable, "-c", f"import ctypes; ctypes.CDLL('{file}')"], capture_output=True)
        assert (done.returncode == 0) == loads
        for target in (file, file.parent):
            assert verdict(user.json("inspect", target)) == ([] if loads else [("warning", "system-library")])
    wheel = pack(tmp_path / "site", tmp_path / WHEEL)
    for system, count in [
        ({"glibcxx": "3.4.98", "cxxabi": "1.3.98"}, 1),
        ({"glibcxx": "3.4.99", "cxxabi": "1.3.99"}, 0),
        ({}, 0),
    ]:
        assert len(user.json("inspect", wheel, "--machine", user.machine(os=system))["findings"]) == count


def test_the_probe_gives_the_highest_versions_of_libstdcxx(user):
    file = subprocess.check_output(["g++", "-print-file-name=libstdc++.so.6"], text=True).strip()
    listed = subprocess.check_output(["readelf", "--version-info", file], text=True)
    system = user.json("probe")["os"]
    for family in ("GLIBCXX", "CXXABI"):
        versions = re.findall(rf"Name: {family}_([\d.]+)", listed)
        assert system[family.lower()] == max(versions, key=lambda text: list(map(int, text.split("."))))


@pytest.mark.parametrize(
    ("fatbins", "capabilities", "severity"),
    [
        (["sm_70 sm_80"], ["8.9"], None),
        (["sm_70 sm_86"], ["8.0"], "error"),
        (["sm_70 sm_80 compute_80"], ["9.0"], "warning"),
        (["sm_70 sm_80 compute_80"], ["6.1"], "error"),
        (["sm_70 sm_80"], ["6.1", "8.0"], "warning"),
        (["sm_100a compute_100a"], ["10.0"], None),
        (["sm_100a compute_100a"], ["10.3"], "error"),
        (["sm_70", "sm_70", "sm_80 compute_80", "sm_80 compute_80", "sm_90a"], ["9.0"], None),
        (["sm_70 sm_80", "sm_70 sm_80", "sm_90"], ["9.0"], "warning"),
        (["sm_60 sm_70 compute_70", "sm_60 sm_70 compute_70", "sm_80"], ["8.6"], "warning"),
        (["sm_60 sm_75 compute_80", "sm_60 sm_75 compute_80", "sm_60 sm_75 sm_80 compute_80"], ["8.6"], None),
    ],
)
def test_gpu_code_is_judged_for_each_gpu(user, tmp_path, fatbins, capabilities, severity):
    file = library(tmp_path / "libkernels.so", gpu_code(*fatbins))
    machine = user.machine(driver="580.65", gpus=[{"name": "card", "compute_capability": c} for c in capabilities])
    report = user.json("inspect", file, "--machine", machine, status=int(severity == "error"))
    assert verdict(report) == ([(severity, "gpu-arch")] if severity else [])


def test_tensorflow_gives_the_cuda_that_it_opens(user, tmp_path):
    site = tmp_path / "site"
    library(site / "tensorflow/python/_pywrap_tensorflow_internal.so", gpu_code("sm_80"))
    versions = {"CUDA": "11.2", "CUDART": "11.0", "CUBLAS": "11", "CUDNN": "8"}
    for path, text in {
        "tensorflow-2.10.1.dist-info/METADATA": "",
        "tensorflow/python/platform/build_info.py": "info = [('cuda_version', '11.2'), ('is_cuda_build', True)]",
        "tensorflow/include/third_party/gpus/cuda/cuda_config.h": "".join(
            f'#define TF_{name}_VERSION "{version}"\n' for name, version in versions.items()
        ),
    }.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_text(text)
    old_driver = user.machine(driver="440.33", gpus=[{"name": "card", "compute_capability": "8.0"}])
    for target in (site, site / "tensorflow", pack(site, tmp_path / "packed.whl")):
        report = user.json("inspect", target, "--machine", old_driver, status=1)
        assert errors(report) == ["driver-too-old"]
        assert [report[key] for key in ("cuda", "cuda_built_with", "cudnn")] == ["11.0", "11.2", "8"]
        assert {"libcudart.so.11.0", "libcublasLt.so.11", "libcudnn.so.8"} <= set(report["run_time"])
    assert verdict(user.json("inspect", site, "--machine", user.machine())) == [("note", "driver-missing")]


def test_links_count_once_and_lead_nowhere_else(user, tmp_path):
    site = tmp_path / "site"
    library(site / MODULE, "", library(site / "libown.so"))
    (site / "libown.so").rename(site / "libown.so.1.2")
    (site / "libown.so").symlink_to("libown.so.1.2")
    (site / "libgone.so").symlink_to("nothing")
    (site / "circle").symlink_to(site)
    os.mkfifo(site / "libpipe.so")
    report = user.json("inspect", site)
    assert [(b["path"], b["role"]) for b in report["binaries"]] == [(MODULE, "core"), ("libown.so.1.2", "core")]


def test_what_cannot_be_read_is_named(user, tmp_path):
    whole = library(tmp_path / "site" / MODULE).read_bytes()
    packed = pack(tmp_path / "site", tmp_path / WHEEL).read_bytes()
    middle = len(packed) // 2
    for name, content, words in [
        ("cut.so", whole[:2000], "ends inside"),
        ("cut.dll", b"MZ" + bytes(30), "ends inside"),
        ("empty.so", b"", "it is empty"),
        ("text.so", b"hello", "neither an ELF nor a PE"),
        ("cut.whl", packed[:middle], "may be incomplete"),
        ("changed.whl", packed[:middle] + b"changed" + packed[middle + 7 :], "checksum"),
    ]:
        (tmp_path / name).write_bytes(content)
        (finding,) = user.json("inspect", tmp_path / name, status=2)["findings"]
        assert finding["cause"] == "bad-input"
        assert name in finding["summary"] and words in finding["summary"]
    assert errors(user.json("inspect", tmp_path / "absent", status=2)) == ["bad-input"]
    shutil.copy(tmp_path / "cut.so", tmp_path / "site")
    assert len(user.json("inspect", tmp_path / "site", status=2)["binaries"]) == 1
    assert "no Linux or Windows binary" in user.run("inspect", user.work).stdout


@pytest.mark.real
@pytest.mark.core
def test_gpu_targets_agree_with_cuobjdump(user, tmp_path):
    wheel = download(tmp_path, "nvidia-nvjpeg-cu12==12.4.0.76")
    create = ["micromamba", "create", "-qy", "--no-deps", "-c", "conda-forge", "-p", tmp_path / "tools"]
    subprocess.run([*create, "cuda-cuobjdump=12.9"], check=True)
    (binary,) = user.json("inspect", wheel, "--machine", user.gpu_machine())["binaries"]
    with zipfile.ZipFile(wheel) as archive:
        file = archive.extract(binary["path"], tmp_path)
    for key, option in (("sass", "-lelf"), ("ptx", "-lptx")):
        listed = subprocess.check_output([tmp_path / "tools/bin/cuobjdump", option, file], text=True)
        ours = [target for kind in binary["fatbins"] for target in kind[key] * kind["count"]]
        assert ours
        assert sorted(target.replace(".", "") for target in ours) == sorted(re.findall(r"\.sm_(\d+)", listed))


@pytest.mark.real
def test_the_official_windows_gpu_wheel_of_1_11(user, tmp_path):
    wheel = download(tmp_path, "--platform=win_amd64", "--python-version=3.6", "tensorflow-gpu==1.11.0")
    pythons = [{"version": "3.6.8", "bits": 64}]
    report = user.json("inspect", wheel, "--machine", user.gpu_machine("6.1", os=WINDOWS, pythons=pythons))
    assert (verdict(report), report["sass"], report["ptx"]) == ([("warning", "gpu-arch")], ["3.7"], ["3.7"])
    facts = [report[key] for key in ("format", "python_abi", "cuda", "cudnn", "vc_runtime", "cpu_requires")]
    assert facts == ["pe", "cp36m", "9.0", "7", "14.0", ["avx"]]
    assert {"cublas64_90.dll", "cudnn64_7.dll", "nvcuda.dll"} <= set(report["needs"])
    bare = user.machine(os=WINDOWS, pythons=pythons, cpu={"features": ["sse4_2"]})
    assert errors(user.json("inspect", wheel, "--machine", bare, status=1)) == ["cpu-isa", "driver-missing"]


@pytest.mark.real
def test_onnx_runtime_only_dispatches_avx(user, tmp_path):
    wheel = download(tmp_path, "--platform=manylinux_2_28_x86_64", "--python-version=3.11", "onnxruntime==1.20.1")
    report = user.json("inspect", wheel, "--machine", user.machine(cpu={"features": ["sse4_2"]}))
    assert (verdict(report), report["cpu_requires"], report["glibc"]) == ([], [], "2.27")
