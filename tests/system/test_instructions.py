"""What inspect says that a library requires, against what happens to it on QEMU's older processors."""

import json
import shutil
import signal
import subprocess

import pytest

LACKS = {
    "core2duo": {"sse4_1", "sse4_2", "popcnt", "avx", "f16c", "fma", "avx2", "bmi1", "bmi2"},
    "Nehalem": {"avx", "f16c", "fma", "avx2", "bmi1", "bmi2"},
    "SandyBridge": {"f16c", "fma", "avx2", "bmi1", "bmi2"},
    "Haswell": set(),
}

LOADER = """
#include <dlfcn.h>
int main(int, char** words) {
    void* library = dlopen(words[1], RTLD_NOW);
    return library ? ((int (*)())dlsym(library, "compute"))() : 1;
}
"""

COMMON = """
float floats[64];
int numbers[64];
volatile unsigned long bits = 3;
#define MULTIPLY for (int i = 0; i < 64; ++i) numbers[i] *= numbers[i];
"""

# Like most code, it has no initializer, and nothing in it asks for one instruction set or another.
ORDINARY = (
    COMMON
    + "".join(f"void f{n}() {{ floats[0] += {n + 1}; bits = bits << bits; MULTIPLY }}\n" for n in range(120))
    + 'extern "C" int compute() { f0(); return 0; }\n'
)

KERNELS = """
__attribute__((target("avx2"))) void fast() { MULTIPLY }
__attribute__((constructor)) static void choose() { __builtin_cpu_init(); if (__builtin_cpu_supports("avx2")) fast(); }
__attribute__((target_clones("avx2", "default"))) void cloned() { MULTIPLY }
__attribute__((constructor)) static void call_clone() { cloned(); }
"""

AT_LOAD = (
    COMMON
    + """
void fill() { MULTIPLY }
__attribute__((constructor)) static void start() { for (int i = 0; i < bits; ++i) floats[i] += 1; fill(); }
extern "C" int compute() { return 0; }
"""
)


def compile_to(path, source, *flags, compiler="g++"):
    subprocess.run([compiler, "-O3", *flags, "-x", "c++", "-", "-o", path], input=source, text=True, check=True)
    return path


def required_by(user, library):
    (binary,) = json.loads(user.run("inspect", library, "--json").stdout)["binaries"]
    return set(binary["cpu_requires"])


@pytest.fixture(scope="module")
def loader(tmp_path_factory):
    return compile_to(tmp_path_factory.mktemp("loader") / "load", LOADER)


@pytest.mark.parametrize(
    ("source", "flags", "oldest"),
    [
        pytest.param(ORDINARY + KERNELS, [], "core2duo", id="baseline-with-kernels"),
        pytest.param(ORDINARY + KERNELS, ["-mavx"], "SandyBridge", id="avx-with-kernels"),
        pytest.param(ORDINARY, ["-mavx"], "SandyBridge", id="avx"),
        pytest.param(ORDINARY, ["-march=haswell"], "Haswell", id="haswell"),
        pytest.param(AT_LOAD, ["-march=nehalem"], "Nehalem", id="sse4-at-load"),
        pytest.param(AT_LOAD, ["-mavx2"], "Haswell", id="avx2-at-load"),
        pytest.param(AT_LOAD, ["-mavx2", "-fuse-ld=gold", "-fcf-protection"], "Haswell", id="gold"),
    ],
)
def test_a_library_dies_where_inspect_says_and_nowhere_else(user, loader, tmp_path, source, flags, oldest):
    library = compile_to(tmp_path / "sample.so", source, "-shared", "-fPIC", "-march=x86-64", *flags)
    required = required_by(user, library)
    for cpu, lacks in LACKS.items():
        done = subprocess.run(["qemu-x86_64", "-cpu", cpu, loader, library], cwd=tmp_path, capture_output=True)
        assert done.returncode == (-signal.SIGILL if required & lacks else 0), cpu
    assert next(cpu for cpu, lacks in LACKS.items() if not required & lacks) == oldest


MINGW = "x86_64-w64-mingw32-g++-posix"


@pytest.mark.skipif(not shutil.which(MINGW), reason="needs MinGW-w64")
@pytest.mark.parametrize(
    ("source", "flags", "expected"),
    [
        pytest.param(AT_LOAD, [], set(), id="baseline"),
        pytest.param(AT_LOAD, ["-mavx2"], {"avx", "avx2"}, id="avx2-at-load"),
    ],
)
def test_the_initializers_of_a_mingw_library_are_found(user, tmp_path, source, flags, expected):
    library = compile_to(tmp_path / "sample.dll", source, "-shared", *flags, compiler=MINGW)
    assert required_by(user, library) == expected
