"""doctor on environments as people have them. The packages are small, but their import is real, and is the judge."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import errors, library, script

SERIES = "{}.{}".format(*sys.version_info)
MAIN = "tensorflow/python/_pywrap_tensorflow_internal.so"
CORE = f"numpy/core/_multiarray_umath.cpython-{SERIES.replace('.', '')}-x86_64-linux-gnu.so"
LOAD = "import ctypes, os\nctypes.CDLL(os.path.join(os.path.dirname(os.path.dirname(__file__)), {!r}))\n"
TENSORFLOW = {
    "tensorflow/__init__.py": "from random import Random\nfrom .python import (\n    ops,\n    more as other,\n)\n"
    + LOAD.format(MAIN)
    + "constant = 1\n",
    "tensorflow/python/__init__.py": "",
    "tensorflow/python/ops.py": '"""\nimport tensorflow.lite\n"""\nimport numpy, termcolor as colors\nnumpy.array\n',
    "tensorflow/python/more.py": "try:\n    import tensorflow.lite\nexcept ImportError:\n    pass\n",
    "tensorflow/lite/__init__.py": "small = True\n",
}
NEEDS = ["numpy", "termcolor", "wheel"]


def install(site, name, version, files, needs=()):
    metadata = f"{name.replace('-', '_')}-{version}.dist-info"
    files = {**files, f"{metadata}/METADATA": "".join(f"Requires-Dist: {need}\n" for need in needs)}
    for path, content in files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    (site / metadata / "RECORD").write_text("".join(f"{path},,{(site / path).stat().st_size}\n" for path in files))
    return site / metadata


class Place:
    """A venv whose path has a space and Chinese in it, with a TensorFlow that works."""

    def __init__(self, user, binary):
        self.user, self.binary, self.root = user, binary, user.home / "我的 env"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.root], check=True)
        self.site, self.python = self.root / f"lib/python{SERIES}/site-packages", self.root / "bin/python3"
        self.metadata = self.tensorflow(self.site)
        self.numpy(self.site)
        for name in NEEDS[1:]:
            install(self.site, name, "1.0", {f"{name}.py": "x = 1"})

    def tensorflow(self, site, name="tensorflow", version="2.15.1"):
        return install(site, name, version, {**TENSORFLOW, MAIN: self.binary}, NEEDS)

    def numpy(self, site, version="1.26.4", core=CORE):
        """The second major has nothing that this TensorFlow uses."""
        code = LOAD.format(CORE) + ("array = 1\n" if version < "2" else "")
        return install(site, "numpy", version, {"numpy/__init__.py": code, core: self.binary})

    def remove(self, *patterns):
        subprocess.run(["rm", "-r", *(path for pattern in patterns for path in self.site.glob(pattern))], check=True)

    def examine(self, works, before=(), **variables):
        variables = {"PYTHONDONTWRITEBYTECODE": "1", **{name: str(value) for name, value in variables.items()}}
        command = [*before, self.python, "-c", "import tensorflow; tensorflow.constant"]
        try:
            done = subprocess.run(command, cwd=self.user.work, env=self.user.variables | variables, capture_output=True)
            assert (done.returncode == 0) == works, done.stderr
        except FileNotFoundError:
            assert not works
        return self.user.json("doctor", "--env", self.root, status=int(not works), before=before, **variables)

    def works(self, *warnings, **variables):
        report = self.examine(True, **variables)
        assert [finding["cause"] for finding in report["findings"]] == list(warnings)
        return report

    def fails(self, cause, words="", **variables):
        report = self.examine(False, **variables)
        assert errors(report)[0] == cause and words in str(report["findings"][0]), report["findings"]
        return report

    def open_to_the_system(self):
        """Gives the user's own site-packages, which such a venv sees after its own."""
        settings = self.root / "pyvenv.cfg"
        settings.write_text(settings.read_text().replace("= false", "= true"))
        return self.user.home / f".local/lib/python{SERIES}/site-packages"


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    return library(tmp_path_factory.mktemp("binary") / "module.so").read_bytes()


@pytest.fixture
def env(user, binary):
    return Place(user, binary)


def test_through_links_and_twice_on_the_path(env):
    (env.root / "lib64").unlink(missing_ok=True)
    (env.root / "lib64").symlink_to("lib")
    (env.site / "fedora.pth").write_text(f"../../../lib64/python{SERIES}/site-packages\nimport sys; print('noise')\n")
    env.works()
    env.root = env.user.work / "link"
    env.root.symlink_to(env.python.parents[1])
    env.works()


@pytest.mark.parametrize("name", ["tensorflow-cpu", "tf-nightly", "tensorflow-rocm", "tf-nightly-intel"])
def test_any_package_that_holds_it_is_examined(env, name):
    env.remove("tensorflow*")
    env.tensorflow(env.site, name)
    assert env.works()["package"] == name
    env.remove("tensorflow/python/ops.py")
    report = env.fails("broken-install", "ops.py is missing")
    assert report["repairable"] == (name == "tensorflow-cpu"), "--fix would put another build in its place"


def test_a_package_that_only_pulls_in_another(env):
    env.remove("tensorflow*")
    env.tensorflow(env.site, "tensorflow-intel")
    install(env.site, "tensorflow", "2.15.1", {}, ["tensorflow-intel"])
    assert env.works()["package"] == "tensorflow-intel"


def test_metadata_that_outlived_its_files(env):
    env.tensorflow(env.open_to_the_system(), version="2.14.0")
    assert env.works()["tensorflow"] == "2.15.1"
    env.remove("tensorflow")
    assert env.examine(True)["tensorflow"] == "2.14.0"


@pytest.mark.parametrize(("first", "last"), [("1.26.4", "2.1.0"), ("2.1.0", "1.26.4")])
def test_of_two_records_the_one_whose_files_are_there_counts(env, first, last):
    earlier = env.numpy(env.site, first)
    env.numpy(env.site, last)
    os.utime(earlier / "RECORD", (2**31 - 1, 2**31 - 1))
    env.works() if last < "2" else env.fails("package-conflict", "numpy 2.1.0")


def test_installed_into_the_current_folder_or_one_on_pythonpath(env):
    env.remove("tensorflow*", "numpy*")
    for site, variables in [(env.user.home / "layer", {"PYTHONPATH": "../home/layer/"}), (env.user.work, {})]:
        env.tensorflow(site)
        env.numpy(site)
        env.works(**variables)


@pytest.mark.parametrize("by_finder", [False, True])
def test_an_editable_install(env, by_finder):
    source = env.user.home / "source"
    source.mkdir()
    (env.site / "tensorflow").rename(source / "tensorflow")
    env.remove("tensorflow*")
    finder = f"""import sys, importlib.machinery as m
class Finder:
    def find_spec(name, path, target=None):
        return m.PathFinder.find_spec(name, [{str(source)!r}]) if name == "tensorflow" else None
sys.meta_path.append(Finder)"""
    files = {"finder.py": finder, "editable.pth": "import finder" if by_finder else str(source)}
    metadata = install(env.site, "tensorflow", "2.15.1", files, NEEDS)
    (metadata / "direct_url.json").write_text('{"dir_info": {"editable": true}, "url": "file:///source"}')
    assert any(entry["path"] == str(source / MAIN) for entry in env.works()["libraries"])


def test_a_dependency_in_a_zip_file_or_an_egg(env):
    env.remove("numpy*", "termcolor*")
    with zipfile.ZipFile(env.site / "packed.zip", "w") as archive:
        archive.writestr("numpy/__init__.py", "array = 1")
    (env.site / "termcolor-1.1.0-py3.egg/EGG-INFO").mkdir(parents=True)
    (env.site / "termcolor-1.1.0-py3.egg/termcolor.py").touch()
    (env.site / "easy-install.pth").write_text("packed.zip\ntermcolor-1.1.0-py3.egg\n")
    assert "numpy" in env.works("package-conflict")["findings"][0]["summary"]


def test_only_what_the_import_needs_is_an_error_when_lost(env):
    env.remove("wheel*", "tensorflow/lite", "tensorflow/python/__init__.py")
    env.works("broken-install", "package-conflict")
    env.remove("termcolor*")
    env.fails("broken-install", "imports termcolor")
    env.remove("tensorflow/python/more.py")
    env.fails("broken-install", "more.py is missing")


def test_what_a_failed_install_or_removal_leaves(env):
    env.remove("tensorflow-*", MAIN)
    env.fails("broken-install", "an incomplete TensorFlow")
    (env.site / "tensorflow").rename(env.site / "~ensorflow")
    env.fails("wrong-environment", "~ensorflow")
    (env.site / "tensorflow/python").mkdir(parents=True)
    env.fails("wrong-environment", "/tensorflow is left over")
    env.tensorflow(env.site)
    env.works()


def test_files_that_this_user_may_not_read(env):
    as_anyone = [shutil.which("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    if subprocess.run([*as_anyone, sys.executable, "-V"], capture_output=True).returncode != 0:
        pytest.skip("root cannot give up its rights here")
    (env.site / "tensorflow").chmod(0)
    try:
        env.fails("permission", before=as_anyone)
    finally:
        (env.site / "tensorflow").chmod(0o755)


def test_a_numpy_that_is_not_whole_or_for_another_python(env):
    needed = library(env.user.home / "libgfortran-040039e1.so.5")
    core = library(env.user.home / "core.so", needed, "-Wl,-rpath,$ORIGIN/../../numpy.libs")
    files = {CORE: core.read_bytes(), f"numpy.libs/{needed.name}": needed.read_bytes()}
    install(env.site, "numpy", "1.26.4", files)
    env.works()
    env.remove("numpy.libs")
    env.fails("broken-install", "numpy==1.26.4")
    env.remove(CORE)
    env.fails("broken-install", "compiled core")
    env.numpy(env.site)
    env.numpy(env.user.home / "ros", core="numpy/core/_multiarray_umath.cpython-38-x86_64-linux-gnu.so")
    env.fails("python-version", "PYTHONPATH", PYTHONPATH=env.user.home / "ros")


def test_no_repair_is_offered_that_would_change_nothing(env):
    env.numpy(env.user.home / "other", "2.1.0")
    assert not env.fails("package-conflict", "PYTHONPATH", PYTHONPATH=env.user.home / "other")["repairable"]
    users = env.open_to_the_system()
    env.numpy(users, "2.1.0")
    env.remove("numpy*")
    assert env.fails("package-conflict")["repairable"], "one inside the venv would come first"

    # A system's own Python, with everything installed by `pip install --user`.
    env.tensorflow(users)
    install(users, "termcolor", "1.0", {"termcolor.py": ""})
    env.root, env.python = env.user.programs.parent, env.user.programs / "python3"
    report = env.fails("package-conflict", "-m pip install")
    assert not report["repairable"] and "--fix" not in str(report)


def test_a_companion_for_another_release(env):
    install(env.site, "tf-keras", "2.15.1", {"tf_keras/__init__.py": ""}, ["tensorflow<2.16,>=2.15"])
    env.works()
    install(env.site, "tensorflow-text", "2.19.0", {}, ["tensorflow<2.20,>=2.19"])
    assert "tensorflow-text" in env.works("package-conflict")["findings"][0]["summary"]


def test_a_companion_whose_metadata_names_no_tensorflow(env):
    install(env.site, "tensorflow-probability", "0.23.0", {})
    install(env.site, "transformers", "5.0.0", {})
    env.works()
    install(env.site, "tensorflow-addons", "0.19.0", {})
    [finding] = env.works("package-conflict")["findings"]
    assert "tensorflow-addons 0.19.0 was not made for" in finding["summary"]
    assert "tensorflow-addons==0.23.0" in finding["fix"][0]


def test_a_file_with_the_name_of_a_standard_module(env):
    (env.user.work / "keras.py").touch()
    env.works()
    (env.user.work / "random.py").touch()
    env.fails("shadowed-import", "random.py")
    env.works(PYTHONSAFEPATH=1)
    (env.user.work / "random.py").rename(env.user.home / "random.py")
    env.fails("shadowed-import", "PYTHONPATH", PYTHONPATH=env.user.home)


def test_a_python_that_lacks_a_standard_module(env):
    if "_ctypes" in sys.builtin_module_names:
        pytest.skip("this Python has it built in")
    (env.site / "less.pth").write_text("import sys; sys.path[:] = [p for p in sys.path if 'lib-dynload' not in p]\n")
    env.fails("broken-install", "_ctypes")


def test_a_variable_is_blamed_only_if_python_starts_without_it(env):
    (env.user.home / "encodings.py").write_text("raise ImportError('another Python')")
    env.fails("wrong-environment", "unset PYTHONPATH", PYTHONPATH=env.user.home, LD_LIBRARY_PATH="/nowhere")
    env.remove("numpy*")
    for link in env.root.glob("bin/python*"):
        link.unlink()
        link.symlink_to("/nowhere/python3")
    assert errors(env.fails("broken-install", "no longer there", PYTHONHOME="/nowhere")) == ["broken-install"]


@pytest.mark.parametrize("means", ["wrapper", "pth", "preload", "origin"])
def test_a_library_that_the_interpreter_is_shown(env, means):
    needed = library(env.root / "lib/extra/libextra.so.1")
    library(env.site / MAIN, needed)
    env.fails("system-library", "libextra.so.1")
    real, variables = Path(sys.executable).resolve(), {}
    if means == "wrapper":
        env.python.unlink()
        script(env.python, f'LD_LIBRARY_PATH="{needed.parent}" exec "{env.root}/bin/real" "$@"')
        (env.root / "bin/real").symlink_to(real)
    elif means == "pth":
        (env.site / "extra.pth").write_text("import ctypes, sys; ctypes.CDLL(sys.prefix + '/lib/extra/libextra.so.1')")
    elif means == "preload":
        variables["LD_PRELOAD"] = f"/nowhere.so {shutil.copy(needed, env.user.home / 'renamed.so')}"
    else:
        variables["LD_LIBRARY_PATH"] = "$ORIGIN/" + os.path.relpath(needed.parent, real.parent)
    env.works(**variables)


def test_an_activation_script_that_would_help_is_named(env):
    needed = library(env.root / "lib/libextra.so.1")
    library(env.site / MAIN, needed)
    script(env.root / "etc/conda/activate.d/env_vars.sh", "export LD_LIBRARY_PATH=$CONDA_PREFIX/lib")
    env.fails("system-library", "env_vars.sh sets")
    assert "env_vars.sh" not in str(env.fails("system-library", CONDA_PREFIX=env.root))
    env.works(CONDA_PREFIX=env.root, LD_LIBRARY_PATH=needed.parent)


def test_a_kernel_library_that_no_package_lists(env):
    library(env.site / "tensorflow/core/kernels/libtfkernel_sobol_op.so")
    assert "sobol" in env.works("broken-install")["findings"][0]["summary"]


def test_fix_says_why_it_leaves_a_python_of_the_system_alone(env):
    env.remove("termcolor*")
    (env.root / "pyvenv.cfg").unlink()
    (env.root / "bin/activate").unlink()
    done = env.user.run("doctor", "--fix", "--yes", "--env", env.root, PYTHONPATH=env.site)
    assert done.returncode == 1 and "changes only a venv or a conda environment" in done.stdout


def test_with_no_environment_it_names_the_prefix_of_the_python_at_hand(user):
    for arguments in ([], ["--env", user.programs / "python3"]):
        [finding] = user.json("doctor", *arguments, status=2)["findings"]
        assert finding["fix"][0].endswith(f"tensorup doctor --env {sys.base_prefix}")
