"""Only what is provably tensorup's is removed or replaced, and a build's record tells what went in."""

import json
import os
import shutil
import subprocess
import tarfile

import pytest
from flaky_server import FlakyServer, pack, sha256, write_tree
from small_tensorflow import PATCH, checkout_files
from support import contents, errors, finish, library, wait_for

FOREIGN = ["tools/my.sh", "uv/notes", "pip/wheels/my.whl", "conda/envs/thesis/f", "conda/pkgs/list.txt", "downloads/x"]
FOREIGN += ["build/app/build.log", "build/deadbeef/build.log", "build/bazel/BUILD", "build/wheels/my.whl"]


def git(builder, *arguments):
    command = ["git", "-C", builder.checkout, "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    subprocess.run(command, check=True, capture_output=True)


@pytest.fixture
def committed(builder):
    (builder.programs / "git").symlink_to(shutil.which("git"))
    write_tree(builder.checkout, {".gitignore": "/.tf_configure.bazelrc\n"})
    for arguments in (["init"], ["add", "."], ["commit", "-m", "one"]):
        git(builder, *arguments)
    write_tree(builder.work, {"fix.patch": PATCH})
    return builder


def test_the_cache_is_cleared_of_our_things_alone_and_the_question_names_them(builder):
    cache = write_tree(builder.home / "scratch", dict.fromkeys(FOREIGN, "mine"))
    builder.variables["TENSORUP_CACHE"] = str(cache)
    before = contents(cache)
    builder.json("install", "--yes")
    work = builder.build()["work"]
    for path in cache.rglob("*"):
        os.utime(path, (0, 0), follow_symlinks=False)
    assert builder.json("cache", "--prune", "--dry-run")["pruned"]["paths"] == [work]
    assert work in builder.run("cache", "--clear", answer="n\n").stdout
    builder.json("cache", "--clear", "--yes")
    assert contents(cache) == before


@pytest.mark.parametrize(
    "command", [["plan", "--export", "out.txt"], ["plan", "--export", "out.ps1"], ["doctor", "--html", "out.html"]]
)
def test_an_export_or_a_page_is_replaced_only_while_nobody_has_changed_it(user, command):
    user.json("install", "--yes")
    file = user.work / command[-1]
    user.json(*command)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    user.json(*command)
    ours = file.read_bytes()
    for changed in (ours + b"pandas\n", ours.replace(b"\n", b"\npandas\n", 1)):
        file.write_bytes(changed)
        assert (errors(user.json(*command, status=2)), file.read_bytes()) == (["bad-input"], changed)


def test_a_bundle_replaces_only_a_bundle(user):
    write_tree(user.work, {"one.zip": "one", "thesis.tex": "mine"})
    command = ["fetch", "--add", "one.zip", "--bundle"]
    for _ in range(2):
        user.json(*command, "b.tar")
    with tarfile.open(user.work / "b.tar", "a") as bundle:
        bundle.add(user.work / "thesis.tex", "thesis.tex")
    before = contents(user.work)
    assert [errors(user.json(*command, name, status=2)) for name in ("b.tar", "thesis.tex")] == [["bad-input"]] * 2
    assert contents(user.work) == before


def test_a_result_replaces_only_a_recorded_one(builder):
    built = builder.work / builder.build()["wheel"]
    built.write_text("mine")
    builder.build()
    assert built.with_name(built.name + ".before-tensorup").read_text() == "mine"


@pytest.mark.parametrize("tidy", [["clean", "-fdx"], ["stash", "--all"], ["checkout", "."]])
def test_git_cannot_take_the_originals_of_a_killed_build(committed, tidy):
    write_tree(committed.checkout, {".tf_configure.bazelrc": "build --mine\n"})
    files = lambda: {name: data for name, data in contents(committed.checkout).items() if not name.startswith(".git")}  # noqa: E731
    before = files()
    committed.tools.tell(faults={"compile": ["hang"]})
    process = committed.start(*committed.command, "--patch", "fix.patch")
    wait_for(lambda: committed.tools.began("compile"))
    process.kill()
    finish(process)
    git(committed, *tidy)
    record = json.loads((committed.work / committed.build()["record"]).read_text())
    assert (files(), record["source"]["edits"]) == (before, {})


def test_a_backup_of_schema_1_is_restored(builder):
    before = contents(builder.checkout)
    item = {"name": "tensorflow/kernel.cc", "existed": True, "watched": True, "sealed": sha256(b"x"), "made_folder": ""}
    left = {".tensorup-loan/list.json": json.dumps({"schema": 1, "files": [item]}), ".tensorup-lock": ""}
    write_tree(builder.checkout, left | {".tensorup-loan/0": "one\ntwo\nthree\n", item["name"]: "x"})
    builder.build()
    assert contents(builder.checkout) == before


def test_edits_to_a_commit_are_recorded_and_a_repeat_needs_them(committed):
    write_tree(committed.checkout, {"tensorflow/kernel.cc": "mine", "tensorflow/new.cc": "new", "notes.txt": ""})
    (committed.checkout / "tools/keep").rename(committed.checkout / "kept")
    (committed.checkout / "tools/keep").mkdir()
    record = committed.build()["record"]
    edits = json.loads((committed.work / record).read_text())["source"]["edits"]
    assert edits == {"tensorflow/kernel.cc": sha256(b"mine"), "tensorflow/new.cc": sha256(b"new"), "tools/keep": ""}
    repeat = ["build", "--repeat", record, "--out", "again", "--yes", "--no-verify"]
    committed.json(*repeat)
    git(committed, "checkout", "tensorflow")
    [refusal] = [one for one in committed.json(*repeat, status=1)["findings"] if one["severity"] == "error"]
    assert [line["text"] for line in refusal["evidence"]] == ["tensorflow/kernel.cc"]
    assert errors(committed.json(*repeat, "--checkout", "tensorflow")) == []


def test_edits_to_fetched_source_are_recorded(builder, index):
    with FlakyServer() as server:
        server.add("main.tar.gz", pack(checkout_files("2.20.0")))
        command = [
            "build",
            "--ref",
            "main",
            "--tf",
            "2.20",
            "--cpu",
            "--yes",
            "--no-verify",
            "--mirror",
            f"https://={index.address}/",
        ]
        command += ["--mirror", f"https://github.com/tensorflow/tensorflow/archive/={server.address}/"]
        source = json.loads((builder.work / builder.json(*command)["record"]).read_text())["source"]
        builder.json("cache", "--clear", "--yes")
        write_tree(builder.work / source["checkout"], {"tensorflow/kernel.cc": "mine"})
        edited = json.loads((builder.work / builder.json(*command)["record"]).read_text())["source"]
    assert (source["edits"], edited["edits"]) == ({}, {"tensorflow/kernel.cc": sha256(b"mine")})


def test_no_library_is_loaded_from_the_current_folder(user):
    source = f'#include <fcntl.h>\n__attribute__((constructor)) void f(void) {{ creat("{user.home}/ran", 0600); }}'
    for name in ("libcuda.so.1", "libnvidia-ml.so.1", "libexpat.so.1"):
        library(user.work / name, source=source)
    for command in ([], ["probe"], ["install", "--dry-run"]):
        assert user.run(*command, LD_LIBRARY_PATH="/nowhere:").returncode == 0
    assert not (user.home / "ran").exists()


def test_no_control_character_of_a_log_or_a_path_reaches_the_terminal(user):
    log = "ImportError: libcudart.so.11.0: cannot open shared object file \x9b2J \x9d0;x\x9c\n"
    for arguments in (["explain"], ["explain", "--json"], ["install", "--dry-run", "--json", "--env", "a\x9b"]):
        shown = user.run(*arguments, answer=log).stdout
        assert shown and not {"\x9b", "\x9c", "\x9d"} & set(shown)
