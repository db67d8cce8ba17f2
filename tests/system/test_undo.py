"""An undo takes back what tensorup did, after consent, and nothing else."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from flaky_server import write_tree
from interruptions import Work, offer_bulky_releases
from small_tensorflow import PATCH
from support import contents, errors, finish, script, versions, wait_for, wheel

SITE = "lib/python{}.{}/site-packages".format(*sys.version_info)


def stalled(user, index, *arguments):
    index.flowing.clear()
    index.stalled.clear()
    process = user.start(*arguments, "--yes", "--json")
    wait_for(index.stalled.is_set)
    return process


def killed(user, index, *arguments):
    process = stalled(user, index, *arguments)
    process.kill()
    finish(process)
    index.flowing.set()


def uv_install(user, *packages):
    command = ["uv", "pip", "install", "--no-cache", "--index-url", user.variables["PIP_INDEX_URL"], *packages]
    subprocess.run(command, cwd=user.work, env=user.variables, check=True)


def named(report):
    return {line["text"] for one in report["findings"] if one["cause"] == "kept" for line in one["evidence"]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TENSORUP_KILLS", "12"))))
def test_work_survives_a_kill_of_install_or_fix_at_any_moment(user, index, seed):
    offer_bulky_releases(index)
    env, command = user.work / ".venv", ["install", "--tf", "2.22"]
    if seed % 3:
        user.json("install", "--yes", "--tf", "2.20")
    if seed % 3 == 2:
        (env / SITE / "tensorflow/__init__.py").unlink()
        command = ["doctor", "--fix"]
    done = Work(seed).survives(env, lambda *more: user.start(*command, *more), finish)
    # Killed before its first change, it leaves a folder that then holds only the user's files.
    if "neither empty" not in done.stderr:
        assert done.returncode == 0, done.stdout + done.stderr
        assert user.json("verify")["tensorflow"] == ("2.20.0" if seed % 3 == 2 else "2.22.1")


@pytest.mark.parametrize("seed", range(4))
def test_work_survives_a_kill_of_build_at_any_moment(builder, seed):
    write_tree(builder.checkout, {".tf_configure.bazelrc": "build --mine\n"})
    write_tree(builder.work, {"fix.patch": PATCH})
    command = [word for word in builder.command if word != "--yes"] + ["--patch", "fix.patch", "--no-verify"]
    work = Work(seed)
    work.marks.append(b"build --mine\n")
    work.survives(builder.checkout, lambda *more: builder.start(*command, *more), finish)


def test_the_next_run_asks_first_and_names_what_it_keeps(user, index):
    env = user.work / ".venv"
    user.json("install", "--yes", "--tf", "2.20")
    killed(user, index, "install", "--tf", "2.22")
    index.add(*wheel("mine", "1.0", {"mine.py": ""}))
    uv_install(user, "mine")
    write_tree(env, {"bin/train.sh": "mine"})
    before = contents(user.work)
    for arguments in (["--dry-run"], []):
        shown = user.run("install", "--tf", "2.22", *arguments, answer="n\n").stdout
        assert "stopped half way" in shown and "mine 1.0" in shown and contents(user.work) == before
    report = user.json("install", "--tf", "2.22", answer="y\n")
    assert (report["verified"], named(report)) == (True, {"mine 1.0", "bin/train.sh"})
    assert versions(env)["mine"] == "1.0"


def test_a_package_that_the_user_has_put_in_since_is_not_taken_back(user, index):
    user.json("install", "--yes", "--tf", "2.20")
    killed(user, index, "install", "--tf", "2.22")
    Work(0).do(user.work / ".venv")
    uv_install(user, "tensorflow-cpu==2.22.1")
    assert "tensorflow-cpu 2.22.1" in named(user.json("doctor", "--fix", "--yes"))
    assert user.json("verify")["tensorflow"] == "2.22.1"


def test_ctrl_c_keeps_what_was_saved_meanwhile_and_the_folder_can_be_used_again(user, index):
    process = stalled(user, index, "install", "--env", "project")
    mine = {"train.py": "a", "data/rows.csv": "b", f"{SITE}/helper.py": "c", "bin/activate": "d"}
    write_tree(user.work / "project", mine)
    process.send_signal(signal.SIGINT)
    assert named(json.loads(finish(process).stdout)) == set(mine)
    left = {name: data.decode() for name, data in contents(user.work / "project").items() if data not in (True, b"")}
    assert left == mine
    index.flowing.set()
    assert named(user.json("install", "--yes", "--env", "project")) == {"bin/activate"}
    assert (user.work / "project/tensorup-kept/1/bin/activate").read_text() == "d"


@pytest.mark.parametrize("link", ["lib", SITE, f"{SITE}/tensorflow"])
def test_a_rollback_goes_through_a_link_to_another_place(user, link):
    user.json("install", "--yes", "--tf", "2.20")
    place = user.work / ".venv" / link
    place.rename(user.work / "big")
    place.symlink_to(user.work / "big")
    report = user.json("install", "--yes", "--tf", "2.22", status=1, STAND_IN_FAULT="wrong")
    assert report["findings"][-1]["cause"] == "rolled-back"
    assert (
        user.json("verify")["tensorflow"] == "2.20.0"
        and versions(user.work / ".venv").get("tensorflow-cpu") != "2.22.1"
    )


def test_an_edited_file_of_a_package_that_is_replaced_is_kept(user):
    user.json("install", "--yes", "--tf", "2.20")
    with (user.work / ".venv" / SITE / "tensorflow/__init__.py").open("a") as file:
        file.write("# my patch")
    with (user.work / ".venv/etc/tensorup-known-breaks.txt").open("a") as file:
        file.write("# for my thesis\npandas<2\n")
    assert named(user.json("install", "--yes", "--tf", "2.22")) == {f"{SITE}/tensorflow/__init__.py"}
    assert (user.work / ".venv/tensorup-kept/1" / SITE / "tensorflow/__init__.py").read_text().endswith("# my patch")
    breaks = (user.work / ".venv/etc/tensorup-known-breaks.txt").read_text()
    assert breaks.endswith("# for my thesis\npandas<2\n") and breaks.count("Written by") == 1


@pytest.mark.parametrize("mark", ["creating", "before"])
def test_what_a_killed_run_without_a_journal_left_is_recovered(user, index, mark):
    env = user.work / ".venv"
    user.json("install", "--yes", "--tf", "2.20")
    if mark == "before":
        for name in ("bin", "lib"):
            shutil.copytree(env / name, env / ".tensorup/before/tree" / name, symlinks=True, copy_function=os.link)
    write_tree(env / ".tensorup", {"before/names": "bin\nlib\npyvenv.cfg"} if mark == "before" else {mark: ""})
    index.add(*wheel("mine", "1.0", {"mine.py": ""}))
    uv_install(user, "tensorflow-cpu==2.22.1", "mine")
    (env / SITE / "tensorflow_cpu-2.22.1.dist-info/INSTALLER").unlink()
    work = Work(1)
    work.do(env)
    before = contents(env)
    assert errors(user.json("install", "--tf", "2.20", answer="n\n", status=1)) == ["declined"]
    assert contents(env) == before
    assert user.json("install", "--yes", "--tf", "2.20")["verification"]["tensorflow"] == "2.20.0"
    work.check(env)
    assert versions(env)["mine"] == "1.0" and not (env / ".tensorup" / mark).exists()


@pytest.mark.parametrize("shared", [False, True])
def test_an_edit_in_one_environment_reaches_no_other(user, shared):
    module = f"{SITE}/tensorflow/__init__.py"
    if shared:
        user.variables["UV_CACHE_DIR"] = str(user.home / "uv")
    user.json("install", "--yes", "--env", "a")
    assert (user.work / "a" / module).stat().st_nlink == 1
    if shared:
        # As an environment does that uv has linked into this cache.
        [cached] = user.home.glob("uv/archive-v0/*/tensorflow/__init__.py")
        cached.write_text(cached.read_text().replace("import", "IMPORT", 1))
    report = user.json("install", "--yes", "--env", "b")
    assert (user.work / "b" / module).read_text() == (user.work / "a" / module).read_text()
    assert ("stale-cache" in str(report["findings"])) == shared


def test_an_environment_from_a_clone_is_not_run_before_consent(user):
    user.json("install", "--yes", "--env", "theirs")
    shutil.copytree(user.work / "theirs", user.work / ".venv", symlinks=True)
    for name in ("python", "python3"):
        (user.work / ".venv/bin" / name).unlink()
        script(user.work / ".venv/bin" / name, f": > {user.work}/ran")
    for arguments in ([], ["install", "--dry-run"], ["install"], ["install", "--tf", "2.20"], ["plan"]):
        user.run(*arguments, answer="n\n")
        assert not (user.work / "ran").exists(), arguments
    assert errors(user.json("install", "--tf", "2.20", "--yes", status=1)) == ["broken-install"]
    assert (user.work / "ran").exists()
