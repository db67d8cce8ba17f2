"""A marker is put wherever a secret can come from, and looked for in all that tensorup prints, writes and starts."""

import json
import shutil
import subprocess
from urllib.parse import quote

import pytest
import uv
from flaky_server import pack, sha256, write_tree
from support import contents, script, wheel

MARK = "SEKRET"
FORMS = [[], ["--json"], ["--lang", "zh"]]


@pytest.fixture
def planted(builder, index):
    """Every program that tensorup starts notes its arguments in `home/arguments`."""
    user, host = builder, index.address.removeprefix("http://")
    for name, program in (("uv", uv.find_uv_bin()), ("python3", (user.programs / "python3").resolve())):
        (user.programs / name).unlink()
        script(user.programs / name, f'echo "$@" >> {user.home}/arguments; exec {program} "$@"')
    for name in ("one", "two", "three", "wheel", "numpy", "packaging", "requests", "patchelf"):
        index.add(*wheel(name, "1.0", {f"{name}.py": ""}))
    archive = pack({"BUILD": ""})
    index.add("dep.tar.gz", archive)
    url = f"http://me:{MARK}-rule@{host}/files/dep.tar.gz"
    rule = f'http_archive(name = "dep", urls = ["{url}"], sha256 = "{sha256(archive)}")'
    requirements = [
        "tensorflow-cpu",
        f"--extra-index-url http://{host}/${{PATH_TOKEN}}/simple",
        "--extra-index-url ${WHOLE_INDEX}",
        f"one @ http://me:{MARK}-literal@{host}/files/one-1.0-py3-none-any.whl",
        f"two @ http://{host}/${{PATH_TOKEN}}/files/two-1.0-py3-none-any.whl",
        f"three @ http://{host}/files/three-1.0-py3-none-any.whl?sig={MARK}-query",
    ]
    user.inputs = {
        "work/r.txt": "\n".join(requirements),
        "work/tensorflow/WORKSPACE": f'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n{rule}',
        "work/log.txt": f"ERROR: Could not fetch URL https://me:{MARK}/log@pypi.example/simple/: connection error",
        "home/.config/pip/pip.conf": f"[global]\nextra-index-url = http://{MARK}-conf@{host}/other/simple",
    }
    write_tree(user.work.parent, user.inputs)
    user.variables |= {
        "PATH_TOKEN": f"{MARK}-path",
        "WHOLE_INDEX": f"http://{host}/{MARK}-whole/simple",
        "PIP_INDEX_URL": f"http://me:{MARK}-index@{host}/simple",
        "PIP_FIND_LINKS": f"http://me:{MARK}-links@{host}/simple/one/",
        "PIP_PROXY": f"me:{MARK}/pr@xy@{host}",
        "UV_INDEX": f"http://me:{MARK}-uv@{host}/uv/simple",
    }
    return user


def leaks(user, outputs):
    """Installers' caches, which are closed to other users, are not ours. Nor is a stand-in's note of its variables."""
    found = [line for text in outputs for line in text.splitlines() if MARK in line]
    for name, data in contents(user.work.parent).items():
        is_ours = name not in user.inputs and not name.startswith(
            ("home/stand-ins", "home/.cache/tensorup/uv/", "home/.cache/tensorup/pip/")
        )
        found += [name] if is_ours and isinstance(data, bytes) and MARK.encode() in data else []
    return found + [
        word
        for stage in ("analyse", "compile")
        for call in user.tools.calls(stage)
        for word in call["argv"]
        if MARK in word
    ]


def in_every_form(user, *commands):
    outputs = []
    for command, status in commands:
        end = command.index("--") if "--" in command else len(command)
        for form in FORMS:
            done = user.run(*command[:end], *form, *command[end:])
            assert done.returncode == status, (command, done.stdout + done.stderr)
            outputs += [done.stdout, done.stderr]
    return outputs


def test_plan_install_doctor_and_explain_keep_secrets(planted, index):
    user = planted
    bad_index = f"http://me:{MARK} a/b#c?d@127.0.0.1:1/simple"
    outputs = in_every_form(
        user,
        *((["plan", "-r", "r.txt", "--export", f"out.{ending}"], 0) for ending in ("txt", "yml", "sh", "ps1")),
        (["install", "-r", "r.txt", "--dry-run"], 0),
        (["install", "-r", "r.txt", "--yes", "--verbose"], 0),
        (["install", "--env", "other", "--yes", "--verbose", "--tf", "2.21", "--index-url", bad_index], 1),
        (["install", f"--indx-url=http://me:{MARK}/x@example.org/"], 2),
        (["doctor", "--verbose", "--html", "doctor.html"], 0),
        (["explain", "log.txt"], 0),
        (["verify"], 0),
        (["probe"], 0),
        (["cache"], 0),
    )
    assert leaks(user, [*outputs, user.run("doctor", "--markdown").stdout, user.run().stdout]) == []
    assert "/${PATH_TOKEN}/simple" in (user.work / "out.txt").read_text()
    assert any(path.startswith(f"/{MARK}-path/files/two") for path in index.requests)
    assert (user.home / ".cache/tensorup/uv").stat().st_mode & 0o77 == 0


def test_fetch_and_build_keep_secrets_and_bazel_gets_them(planted, index):
    user, host = planted, index.address.removeprefix("http://")
    network = ["--proxy", f"me:{MARK}-proxy@{host}", "--mirror", f"https://mirror/=http://me:{MARK}-mirror@{host}/"]
    flags = [
        "--remote_header",
        f'Authorization=Bearer {MARK} "1"',
        f"--repo_env=ANY_NAME={MARK}-2",
        "--repo_env=TF_X=y",
    ]
    flags += ["--action_env", f"AWS_SECRET_ACCESS_KEY={MARK}-3", f"--bes_backend=grpcs://me:{MARK}-4@example.org"]
    build = [*user.command, *network, "--no-verify", "--remote-cache", f"http://me:{MARK}-cache@{host}"]
    fetch = ["fetch", "--checkout", "tensorflow", "--no-ask", "--repo-env", f"MINE={MARK}-5", *network]
    user.tools.tell(faults={"compile": [f"ERROR: the server refused {MARK}-2"] * 3})
    outputs = in_every_form(
        user,
        ([*fetch, "--list", "--verbose"], 0),
        ([*fetch, "--verbose", "--bundle", "bundle.tar", "--allow-missing", "--tries", 1], 1),
        ([*build, "--dry-run", "--", *flags], 0),
        ([*build, "--verbose", "--html", "failed.html", "--", *flags], 1),
        ([*build, "--verbose", "--html", "build.html", "--", *flags], 0),
    )
    assert leaks(user, outputs) == []
    call = user.tools.calls("compile")[-1]
    assert (call["env"]["ANY_NAME"], call["env"]["AWS_SECRET_ACCESS_KEY"]) == (f"{MARK}-2", f"{MARK}-3")
    assert all(text in call["rc"] for text in (f'Bearer {MARK} \\"1\\"', f"{MARK}-4@", f"{MARK}-cache@"))
    [record] = user.work.glob("dist/*.json")
    assert json.loads(record.read_text())["extra_flags"] == [
        "--repo_env=ANY_NAME",
        "--repo_env=TF_X=y",
        "--action_env=AWS_SECRET_ACCESS_KEY",
    ]
    assert "ANY_NAME" in str(user.json("build", "--repeat", record, "--dry-run")["findings"])

    user.json("fetch", "--from-bundle", "bundle.tar", "--cache", "elsewhere", "--bazel", "bazel")
    ids = [{path.name for path in cache.glob("**/id-*")} for cache in (user.work / "elsewhere", user.home)]
    assert ids[0] >= ids[1] > set()


@pytest.mark.parametrize("password", ["a/b", "p@ss:w", "1#?x", "a b'\"$", "100%", "密码"])
def test_a_password_with_any_character_works_encoded_or_not(user, index, password):
    index.password = password
    for name, typed in (("raw", password), ("encoded", quote(password, safe=""))):
        report = user.json(
            "install", "--yes", "--no-verify", "--env", name, "--index-url", index.url.replace("//", f"//me:{typed}@")
        )
        assert report["steps"][0]["env"]["UV_DEFAULT_INDEX"] == index.url.replace("//", "//****@")


def test_an_exported_script_takes_the_token_from_its_own_environment(user, index):
    write_tree(user.work, {"r.txt": f"--index-url {index.address}/${{TOKEN}}/simple\ntensorflow-cpu"})
    user.json("plan", "-r", "r.txt", "--export", "make.sh", TOKEN="first")
    variables = user.variables | {"TOKEN": "second", "PATH": f"{user.programs}:/usr/bin:/bin"}
    subprocess.run([shutil.which("sh"), "make.sh"], cwd=user.work, env=variables, check=True)
    assert {path.split("/")[1] for path in index.requests} == {"second", "files"}
