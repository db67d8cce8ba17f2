"""Proven versions, known breaks and recovery, with the real uv and pip. The index serves no upload dates."""

import json
import subprocess
import sys

import pytest
from support import ROOT, contents, errors, library, stand_in_wheel, versions, wheel

CLOSURE = ["alpha", "beta", "gamma", "delta", "numpy"]
BROKEN = "raise AttributeError('a release of the future')"


def publish(index, name, version, code="", needs=(), **files):
    metadata = "".join(f"Requires-Dist: {need}\n" for need in needs)
    index.add(*wheel(name, version, {f"{name}.py": code, **files}, metadata))


def publish_tensorflow(index, version, needs=CLOSURE, **files):
    metadata = "".join(f"Requires-Dist: {need}\n" for need in needs)
    for name in ("tensorflow", "tensorflow-cpu"):
        index.add(*stand_in_wheel(name, version, metadata, code=f"import {', '.join(CLOSURE)}\n", **files))


def warnings(report):
    return " ".join(finding["summary"] for finding in report["findings"] if finding["severity"] == "warning")


@pytest.fixture
def someone(user, index):
    """Has a catalog in which version 1.0 of each package is proven with 2.20 and 2.22."""
    pins = " ".join(f"{name}==1.0" for name in CLOSURE)
    entry = '[[proven]]\ntensorflow = "{}"\nos = "linux"\nroute = "wheel"\npython = "3.12"\ndate = "2026-01-01"\n'
    table = "".join(f'{entry.format(version)}versions = "{pins}"\n' for version in ("2.22.1", "2.20.0"))
    (user.home / "proven.toml").write_text(table)
    for version in ("2.22.1", "2.20.0"):
        publish_tensorflow(index, version)
    for name in CLOSURE:
        publish(index, name, "1.0")
    user.env = user.work / ".venv"
    user.install = lambda *more, **options: user.json("install", "--yes", "--catalog", user.home, *more, **options)
    user.doctor = lambda *more, **options: user.json("doctor", "--catalog", user.home, *more, **options)
    user.closure = lambda: {name: versions(user.env)[name] for name in CLOSURE}
    return user


def force(someone, *packages):
    """As a user would who does not know better."""
    command = [someone.programs / "uv", "pip", "install", "--python", someone.env, *packages]
    variables = someone.variables | {"UV_DEFAULT_INDEX": someone.variables["PIP_INDEX_URL"]}
    subprocess.run(command, env=variables, check=True)


@pytest.mark.parametrize("source", ["index", "folder", "pip"])
def test_a_broken_future_release_of_every_package_does_no_harm(someone, index, source):
    for name in CLOSURE:
        publish(index, name, "2.0", BROKEN)
    variables = {}
    if source == "folder":
        for name, data in index.files.items():
            (someone.home / name).write_bytes(data)
        variables = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": someone.home}
    if source == "pip":
        (someone.programs / "uv").unlink()
        (someone.home / "installers.toml").write_text(
            (ROOT / "data/installers.toml").read_text().replace("https://", index.address + "/")
        )
        del index.files["pip-20-py3-none-any.whl"]
    report = someone.install(**variables)
    assert report["verified"] and "breaks" not in warnings(report)
    assert someone.closure() == dict.fromkeys(CLOSURE, "1.0")


def test_an_exported_script_keeps_to_the_proven_versions(someone, index):
    publish(index, "alpha", "2.0", BROKEN)
    del index.files["pip-20-py3-none-any.whl"]
    someone.json("plan", "--cpu", "--catalog", someone.home, "--export", "make.sh")
    subprocess.run(["./make.sh"], cwd=someone.work, env={**someone.variables, "PATH": "/usr/bin:/bin"}, check=True)
    assert someone.closure()["alpha"] == "1.0"


@pytest.mark.parametrize("line", ["alpha>=2", "helper"])
def test_the_users_requirement_outranks_a_ceiling_and_only_that_one(someone, index, line):
    publish(index, "alpha", "2.0")
    publish(index, "beta", "2.0", BROKEN)
    publish(index, "helper", "1.0", needs=["alpha>=2"])
    (someone.work / "requirements.txt").write_text(line)
    report = someone.install("-r", "requirements.txt")
    assert report["verified"] and "beta" not in warnings(report)
    assert (someone.closure()["alpha"], someone.closure()["beta"]) == ("2.0", "1.0")


def test_a_known_break_outranks_the_users_requirement_and_newest(someone, index):
    publish(index, "numpy", "2.5")
    publish(index, "numpy", "2.6", BROKEN)
    (someone.work / "requirements.txt").write_text("numpy==2.6")
    assert "numpy==2.6 does not work" in warnings(someone.install("-r", "requirements.txt", "--newest"))
    assert someone.closure()["numpy"] == "2.5"


def test_an_index_without_the_proven_version_is_used_with_a_warning(someone, index):
    del index.files["gamma-1.0-py3-none-any.whl"], index.files["tensorboard-2.22.0-py3-none-any.whl"]
    publish(index, "gamma", "2.0")
    report = someone.install()
    assert report["verified"] and "gamma may be newer than 1.0" in warnings(report)
    assert "tensorboard>=2.21 was left out" in warnings(report)


def test_a_ceiling_does_not_replace_what_is_installed_and_newest_does(someone, index):
    publish(index, "alpha", "2.0")
    publish(index, "alpha", "3.0")
    someone.install("--tf", "2.20")
    force(someone, "alpha==2.0")
    someone.install("--tf", "2.22")
    assert someone.closure()["alpha"] == "2.0"
    someone.install("--newest")
    assert someone.closure()["alpha"] == "3.0"


@pytest.mark.parametrize("culprits", [[name] for name in CLOSURE] + [["alpha", "gamma"]])
def test_newest_recovers_names_the_package_and_keeps_the_others(someone, index, culprits):
    for name in CLOSURE:
        publish(index, name, "2.0", BROKEN * (name in culprits))
    report = someone.install("--newest")
    assert report["verified"]
    assert [name for name in CLOSURE if name in warnings(report)] == culprits
    assert someone.closure() == {name: "1.0" if name in culprits else "2.0" for name in CLOSURE}
    assert f"{culprits[0]}<2.0" in (someone.env / "etc/tensorup-known-breaks.txt").read_text()


@pytest.mark.parametrize("project", [False, True])
def test_a_package_that_is_too_old_for_the_new_tensorflow_moves_up_unless_the_project_names_it(someone, index, project):
    someone.install("--tf", "2.20")
    publish(index, "alpha", "0.5")
    publish(index, "beta", "0.5", BROKEN)
    force(someone, "alpha==0.5", "beta==0.5")
    (someone.work / "r.txt").write_text("beta<1" if project else "gamma")
    report = someone.install("--tf", "2.22", "-r", "r.txt", status=int(project))
    assert ("beta 0.5 breaks" in warnings(report)) != project
    assert (someone.closure()["alpha"], someone.closure()["beta"]) == ("0.5", "0.5" if project else "1.0")


def test_a_second_run_recovers_an_install_that_was_not_verified(someone, index):
    publish(index, "beta", "2.0", BROKEN)
    someone.install("--newest", "--no-verify")
    assert "beta 2.0 breaks" in warnings(someone.install())


def test_uvs_own_constraints_still_apply(someone, index):
    publish(index, "alpha", "0.5")
    (someone.work / "bounds.txt").write_text("alpha<1")
    someone.install(UV_CONSTRAINT="bounds.txt")
    assert someone.closure()["alpha"] == "0.5"


def test_a_package_that_only_needs_the_culprit_is_not_blamed(someone, index):
    publish(index, "alpha", "2.0", "from gamma import new", needs=["gamma>=2"])
    publish(index, "gamma", "2.0", "new = 1; " + BROKEN)
    publish(index, "delta", "2.0")
    report = someone.install("--newest")
    assert [name for name in CLOSURE if name in warnings(report)] == ["gamma"]
    assert someone.closure() == dict.fromkeys(CLOSURE, "1.0") | {"delta": "2.0"}


def test_no_package_is_blamed_for_another_fault(someone, index):
    publish(index, "alpha", "2.0")
    report = someone.install("--newest", status=1, STAND_IN_FAULT="wrong")
    assert (errors(report), warnings(report), someone.closure()["alpha"]) == (["wrong-result"], "", "2.0")


def test_no_package_is_blamed_for_a_failure_that_does_not_come_again(someone, index):
    mark = str(someone.home / "failed")
    publish(index, "alpha", "2.0", f"import os\nif not os.path.exists({mark!r}):\n os.mkdir({mark!r}); {BROKEN}")
    report = someone.install("--newest")
    assert (report["verified"], warnings(report), someone.closure()["alpha"]) == (True, "", "2.0")


def test_doctor_finds_a_break_that_it_does_not_know_and_fix_names_it(someone, index):
    someone.install()
    for name in CLOSURE:
        publish(index, name, "2.0", BROKEN * (name == "delta"))
    publish(index, "mine", "1.0")
    publish(index, "mine", "2.0", needs=["delta>=2"])
    force(someone, "--upgrade", "mine", *CLOSURE)
    before = contents(someone.env)
    report = someone.doctor(status=1)
    assert errors(report) == ["unknown"] and "a release of the future" in str(report["findings"])
    assert report["repairable"] and contents(someone.env) == before

    report = someone.doctor("--fix", "--yes")
    assert report["repaired"] and "delta 2.0 breaks TensorFlow" in warnings(report)
    assert someone.closure() == dict.fromkeys(CLOSURE, "2.0") | {"delta": "1.0"}
    assert versions(someone.env)["mine"] == "1.0" and "mine was changed" in warnings(report)


def test_fix_finds_a_break_that_the_import_does_not_show(someone, index):
    someone.install()
    publish(index, "beta", "2.0", "import sys; sys.modules['tensorflow'].FAULT = 'keras'")
    force(someone, "beta==2.0")
    assert errors(someone.doctor()) == []
    assert "beta 2.0 breaks" in warnings(someone.doctor("--fix", "--yes"))


@pytest.mark.parametrize("keep_to_files", ["--no-import", "--machine"])
def test_doctor_says_when_it_keeps_to_the_files(someone, keep_to_files):
    someone.install()
    options = [keep_to_files] if keep_to_files == "--no-import" else [keep_to_files, someone.machine()]
    assert not someone.doctor(*options, STAND_IN_FAULT="import-error")["import_tried"]
    assert "import was not tried" in someone.run("doctor", *options).stdout
    assert errors(someone.doctor(status=1, STAND_IN_FAULT="import-error")) == ["package-conflict"]


def test_doctor_ends_an_import_that_hangs(someone, index):
    publish(index, "alpha", "1.0", "import time; time.sleep(600)")
    someone.install("--no-verify")
    assert errors(someone.doctor("--timeout", 2, status=1)) == ["timeout"]


def test_doctor_sees_a_file_that_hides_any_module_and_does_not_run_it(someone, index):
    publish(index, "beta", "1.0", "from alpha import thing")
    publish(index, "alpha", "1.0", "thing = 1")
    someone.install()
    for name in ("alpha.py", "gamma_notes.py"):
        (someone.work / name).write_text("open('ran', 'w')")
    finding = someone.doctor(status=1)["findings"][0]
    assert finding["cause"] == "shadowed-import" and "alpha.py" in finding["summary"]
    assert not (someone.work / "ran").exists()


def test_fix_asks_only_for_versions_that_go_together(someone, index):
    index.add(*stand_in_wheel("tensorflow-cpu", "2.15.1", "Requires-Dist: numpy<2\nRequires-Dist: ml-dtypes~=0.3.1\n"))
    for name, version in [("numpy", "2.1"), ("ml_dtypes", "0.3.2"), ("ml_dtypes", "0.5"), ("cv", "1.0")]:
        publish(index, name, version)
    publish(index, "cv", "2.0", needs=["numpy>=2"])
    someone.install("--tf", "2.15")
    force(someone, "cv")
    assert someone.doctor("--fix", "--yes")["repaired"]
    assert versions(someone.env).items() >= {"numpy": "1.0", "ml-dtypes": "0.3.2", "cv": "1.0"}.items()


@pytest.mark.parametrize("installer", ["pip", "uv pip"])
def test_a_later_install_sees_the_known_breaks_and_says_where_they_are_from(someone, index, installer):
    del index.files["pip-20-py3-none-any.whl"]
    publish(index, "numpy", "2.6", BROKEN)
    publish(index, "cv", "1.0", needs=["numpy"])
    publish(index, "cv", "2.0", needs=["numpy>=2.6"])
    someone.env = someone.work / "my env 环境"
    someone.install("--env", someone.env)

    def activated(wanted):
        command = ["/bin/sh", "-c", f'. "$0/bin/activate" && {installer} install "$1"', someone.env, wanted]
        variables = {"UV_DEFAULT_INDEX": index.url, "PATH": f"{someone.programs}:/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
        return subprocess.run(command, env=someone.variables | variables, capture_output=True, text=True)

    assert activated("cv").returncode == 0
    assert (versions(someone.env)["cv"], someone.closure()["numpy"]) == ("1.0", "1.0")
    refused = activated("cv==2.0")
    assert refused.returncode != 0 and "tensorup.known.breaks.txt" in refused.stdout + refused.stderr
    (someone.env / "etc/tensorup-known-breaks.txt").write_text("")
    assert activated("cv==2.0").returncode == 0


def test_the_users_own_pip_settings_stay(someone):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", someone.env], check=True)
    (someone.env / "pip.conf").write_text("[global]\ntimeout = 9\n")
    someone.install()
    assert (someone.env / "pip.conf").read_text() == "[global]\ntimeout = 9\n"
    (someone.home / ".pip").mkdir()
    (someone.home / ".pip/pip.conf").write_text("[install]\nconstraint = /my/bounds.txt\n")
    someone.install("--env", "other")
    assert "constraint = /my/bounds.txt file://" in (someone.work / "other/pip.conf").read_text()


@pytest.fixture
def with_pandas(someone, index):
    """Has 2.22 with a pandas that needs a newer NumPy than 2.20 takes."""
    publish_tensorflow(index, "2.20.0", [*CLOSURE, "numpy<2"])
    publish(index, "numpy", "2.1")
    publish(index, "pandas", "3.0", needs=["numpy>=2"])
    publish(index, "plots", "2.0", needs=["pandas>=3"])
    someone.install()
    force(someone, "plots")
    return someone


def test_changing_tensorflow_moves_the_packages_that_it_would_break(with_pandas, index):
    publish(index, "pandas", "2.0", needs=["numpy"])
    publish(index, "plots", "1.0", needs=["pandas"])
    report = with_pandas.install("--tf", "2.20")
    assert "pandas was changed from 3.0 to 2.0" in warnings(report) and "plots was changed" in warnings(report)
    check = [with_pandas.programs / "uv", "pip", "check", "--python", with_pandas.env]
    assert subprocess.run(check, env=with_pandas.variables).returncode == 0


def test_changing_tensorflow_is_undone_when_a_package_has_no_version_that_fits(with_pandas):
    before = contents(with_pandas.env)
    report = with_pandas.install("--tf", "2.20", status=1)
    assert errors(report) == ["package-conflict"] and "pandas 3.0" in report["findings"][0]["summary"]
    assert contents(with_pandas.env) == before


def test_a_compiled_package_that_declares_no_bound_does_not_break_silently(with_pandas, index, tmp_path):
    publish(index, "numpy", "1.5", "old = 1")
    publish(index, "pandas", "2.0")
    publish(index, "plots", "1.0")
    files = {"fast/__init__.py": "import numpy; assert not hasattr(numpy, 'old'), 'built for NumPy 2'"}
    files["fast/core.so"] = library(tmp_path / "core.so").read_bytes()
    index.add(*wheel("fast", "1.0", files, "Requires-Dist: numpy\n"))
    force(with_pandas, "fast")
    assert "`import fast` fails" in warnings(with_pandas.install("--tf", "2.20"))


def test_a_program_that_two_packages_list_outlives_one_of_them(someone, index):
    def with_program(stem):
        return {f"{stem}.dist-info/entry_points.txt": "[console_scripts]\ntensorboard = tensorboard:main\n"}

    files = {"tensorboard/__init__.py": "", **with_program("tensorboard-2.22.0")}
    index.add(*wheel("tensorboard", "2.22.0", files))
    index.add(*stand_in_wheel("tensorflow-cpu", "2.20.0", **with_program("tensorflow_cpu-2.20.0")))
    someone.install("--tf", "2.22")
    someone.install("--tf", "2.20")
    someone.install("--tf", "2.22")
    assert (someone.env / "bin/tensorboard").exists()


def test_an_environment_of_the_first_release_is_taken_over(someone):
    someone.install()
    for path in ("pip.conf", "bin/uv", "etc/tensorup-known-breaks.txt"):
        (someone.env / path).unlink()
    record = {
        "schema": 1,
        "fingerprint": "0" * 64,
        "gpu": False,
        "slow_start": False,
        "packages": versions(someone.env),
    }
    (someone.env / ".tensorup/install.json").write_text(json.dumps(record))
    assert someone.install()["verified"] and (someone.env / "pip.conf").exists()
    assert versions(someone.env) == record["packages"]
